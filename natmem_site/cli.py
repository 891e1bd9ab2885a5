"""The `natmem` command, and manage.py. Each subcommand is a management command of natmem_site."""

import os
import pkgutil
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, load_command_class

from natmem_site import heap
from natmem_site.management import commands
from operations.folders import StartError

WITHOUT_DATABASE = {"check", "compilemessages", "diffsettings", "help", "makemessages", "startapp", "version"}


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name != "migrate"]
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name == "--version":
        print(version("natmem"))
        return
    with _django():
        if name in names:
            load_command_class("natmem_site", name).run_from_argv(["natmem", *sys.argv[1:]])
            return
        listing = "\n".join(f"  {each:10}{load_command_class('natmem_site', each).help}" for each in names)
        usage = f"usage: natmem COMMAND [--help]\n\n{listing}"
        if name not in ("help", "--help", "-h"):
            sys.exit(f"natmem has no command {name!r}.\n\n{usage}")
        print(usage)


def manage() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    with _django():
        from operations import database

        with nullcontext() if name in WITHOUT_DATABASE or name.startswith("-") else database.running():
            execute_from_command_line()


@contextmanager
def _django() -> Iterator[None]:
    # A crash would leave members' words in the system's store of core dumps. Every child inherits this.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ["DJANGO_SETTINGS_MODULE"] = "natmem_site.settings"
    try:
        with heap.loading():
            django.setup()
        yield
    except StartError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
