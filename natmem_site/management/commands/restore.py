import getpass
import sys
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.management.base import CommandParser

from natmem_site.management.base import NatmemCommand
from operations.backups import restoring
from operations.backups.archive import NeedsPassphrase


class Command(NatmemCommand):
    help = "Fill an empty data folder from a backup."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--passphrase-stdin", action="store_true", help="read the passphrase from standard input")
        parser.add_argument("--dry-run", action="store_true", help="list what would be deleted again; change nothing")
        spares = "bring back a project, conversation or document that was deleted in error; can be repeated"
        parser.add_argument("--spare", action="append", type=UUID, default=[], metavar="ID", help=spares)

    def handle(self, *, file: Path, passphrase_stdin: bool, dry_run: bool, spare: list[UUID], **options: Any) -> None:
        passphrase = sys.stdin.readline().rstrip("\r\n") if passphrase_stdin else settings.BACKUP_PASSPHRASE
        run = self._preview if dry_run else self._restore
        try:
            run(file, passphrase, set(spare))
        except NeedsPassphrase:
            if not sys.stdin.isatty():
                raise
            run(file, getpass.getpass("Passphrase: "), set(spare))

    def _preview(self, file: Path, passphrase: str, spared: set[UUID]) -> None:
        plan = restoring.preview(file, passphrase, spared)
        self.stdout.write(f"This backup is of {plan.made_at:%Y-%m-%d at %H:%M} UTC. Nothing has been changed.")
        self._list(plan, spared, "A restore deletes these again, unless you add --spare ID:")
        if plan.journal.is_found:
            self.stdout.write("Whatever else was deleted, forgotten or erased since then stays so.")
        else:
            self._warn("would be")

    def _restore(self, file: Path, passphrase: str, spared: set[UUID]) -> None:
        plan, outcome = restoring.restore(file, passphrase, spared)
        self.stdout.write(f"Restored {settings.DATA_DIR} as it was on {plan.made_at:%Y-%m-%d at %H:%M} UTC.")
        if plan.journal.is_found:
            self.stdout.write(f"Deleted since then, and now deleted again: {outcome.deleted_again}.")
        else:
            self._warn("is")
        self._list(plan, spared, "If one of these was deleted in error, restore into a new folder with --spare ID:")
        for remark in outcome.remarks:
            self.stdout.write(remark)

    def _list(self, plan: restoring.Plan, spared: set[UUID], heading: str) -> None:
        for title, is_spared in (("Spared:", True), (heading, False)):
            deletions = [each for each in plan.deletions if (each.id in spared) == is_spared]
            lines = [f"  {each.id}  deleted {each.at:%Y-%m-%d %H:%M} UTC  {each.what}" for each in deletions]
            if lines:
                self.stdout.write("\n".join([title, *lines]))

    def _warn(self, verb: str) -> None:
        self.stdout.write(
            "No record of later deletions lies beside the backup or in the backup folder. If anything was deleted "
            f"after that time, it {verb} back, and so {verb} any password or right that was taken away."
        )
