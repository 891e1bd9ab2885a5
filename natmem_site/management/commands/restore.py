import getpass
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from natmem_site.backups import restoring
from natmem_site.backups.archive import NeedsPassphrase
from natmem_site.management.base import NatmemCommand


class Command(NatmemCommand):
    help = "Fill an empty data folder from a backup."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--passphrase-stdin", action="store_true", help="read the passphrase from standard input")

    def handle(self, *, file: Path, passphrase_stdin: bool, **options: Any) -> None:
        passphrase = sys.stdin.readline().rstrip("\r\n") if passphrase_stdin else settings.BACKUP_PASSPHRASE
        try:
            restored = restoring.restore(file, passphrase)
        except NeedsPassphrase:
            if not sys.stdin.isatty():
                raise
            restored = restoring.restore(file, getpass.getpass("Passphrase: "))
        self.stdout.write(f"Restored {settings.DATA_DIR} as it was on {restored.made_at:%Y-%m-%d at %H:%M} UTC.")
        if restored.found_tombstones:
            self.stdout.write(f"Deleted since then, and now deleted again: {restored.deleted_again}.")
        else:
            self.stdout.write(
                "No record of later deletions lies beside the backup or in the backup folder. "
                "If anything was deleted after that time, it is back."
            )
