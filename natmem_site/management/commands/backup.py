import getpass
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from natmem_site.management.base import DatabaseCommand
from operations import team
from operations.backups import journal_copy, taking


class Command(DatabaseCommand):
    help = "Write everything to one file, even while the server runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="without it, a new file in the backup folder")
        parser.add_argument("--encrypt", action="store_true", help="ask for a passphrase, and encrypt with it")
        parser.add_argument("--passphrase-stdin", action="store_true", help="the same, read from standard input")

    def handle(self, *, file: Path | None, encrypt: bool, passphrase_stdin: bool, **options: Any) -> None:
        passphrase = _passphrase(passphrase_stdin) if encrypt or passphrase_stdin else settings.BACKUP_PASSPHRASE
        team.require_same_secrets()
        path = taking.take("manual", file, passphrase)
        try:
            journal_copy.catch_up()
        except OSError as error:
            self.stderr.write(f"Deletions cannot be noted in {settings.BACKUP_DIR}: {error.strerror}.")
        kind = "encrypted" if passphrase else "not encrypted"
        self.stdout.write(f"Backed up {settings.DATA_DIR} to {path} ({path.stat().st_size / 1e6:,.1f} MB, {kind}).")


def _passphrase(from_stdin: bool) -> str:
    passphrase = sys.stdin.readline().rstrip("\r\n") if from_stdin else getpass.getpass("Passphrase: ")
    if not passphrase:
        raise CommandError("The passphrase is empty.")
    if not from_stdin and getpass.getpass("Once more: ") != passphrase:
        raise CommandError("The two passphrases differ.")
    return passphrase
