import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import members
from imports import export
from natmem_site.management.base import DatabaseCommand
from operations import folders


class Command(DatabaseCommand):
    help = "Write a member's conversations, memories, documents, personas and settings to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME", help="the member")
        parser.add_argument("file", metavar="FILE", help="a new file, such as ada.jsonl, or - for standard output")

    def handle(self, *, user: str, file: str, **options: Any) -> None:
        member = members.named(user)
        if file == "-":
            export.write(member, sys.stdout.buffer, by=None)
            return
        path = Path(file)
        if path.exists():
            raise CommandError(f"{path} exists already. Name another file.")
        try:
            with folders.replacing(path) as output:
                export.write(member, output, by=None)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {path}.")
