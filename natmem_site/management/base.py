from argparse import SUPPRESS
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.errors import Refused
from operations import database


class NatmemCommand(BaseCommand):
    """A subcommand of `natmem`. A refusal ends it with its message and a non-zero status."""

    requires_system_checks: list[str] = []

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        super().add_base_argument(parser, *args, **kwargs | {"help": SUPPRESS})

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None


class DatabaseCommand(NatmemCommand):
    """A subcommand that runs with the database open, whether or not the server is up."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        with database.opened():
            return super().execute(*args, **options)
