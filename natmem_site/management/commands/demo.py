import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from accounts.models import Member
from inference.engines import ModelError
from memories.index import models
from natmem_site.management.commands import serve
from operations import database
from operations.demo import filling

# The demo must never touch a real installation's data.
NOT_INHERITED = (
    "NATMEM_DATABASE_URL",
    "NATMEM_DATABASE_OWNER_URL",
    "NATMEM_REDIS_URL",
    "NATMEM_BACKUP_DIR",
    "NATMEM_BACKUP_PASSPHRASE",
)


class Command(serve.Command):
    help = "Run natmem on a separate data folder, filled with an invented household."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(port=8001)
        beside = settings.DATA_DIR.with_name(f"{settings.DATA_DIR.name}-demo")
        parser.add_argument("--folder", type=Path, default=beside, help="the demo's data folder (%(default)s)")
        parser.add_argument("--fill-only", action="store_true", help="fill the folder, and do not run")

    def handle(self, **options: Any) -> None:
        folder = options["folder"].expanduser().resolve()
        if folder != settings.DATA_DIR or any(name in os.environ for name in NOT_INHERITED):
            kept = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
            command = [sys.executable, "-m", "natmem_site", *sys.argv[1:], "--folder", str(folder)]
            os.execve(sys.executable, command, kept | {"NATMEM_DATA_DIR": str(folder)})
        note = folder / "demo.txt"
        with database.opened():
            if not Member.objects.exists():
                self._fill(note)
        if not note.exists():
            raise CommandError(f"{folder} holds a real installation. Name another folder with --folder.")
        print(note.read_text(encoding="utf-8"), flush=True)
        if not options["fill_only"]:
            super().handle(**options)

    def _fill(self, note: Path) -> None:
        with suppress(ModelError):
            models().embedder(wait=True)
        password = secrets.token_urlsafe(9)
        names = " or ".join(member.name for member in filling.fill(password))
        models().close()
        note.write_text(f"Sign in to the demo as {names}, with the password {password}", encoding="utf-8")
