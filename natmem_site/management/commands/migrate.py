from typing import Any

from django.core.management.base import CommandParser
from django.core.management.commands import migrate

from accounts.errors import Refused
from operations import database
from operations.backups import taking
from operations.folders import StartError


class Command(migrate.Command):
    """Django's migrate, after a backup, and as the owner role: the app's role can change no table."""

    stealth_options = ("backup",)

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(database="owner")

    def handle(self, *args: Any, **options: Any) -> None:
        only_looks = options["plan"] or options["check_unapplied"]
        if options.get("backup", True) and not only_looks and (options["migration_name"] or database.is_behind()):
            self._back_up()
        database.grant_new_tables()
        super().handle(*args, **options)
        database.protect_audit_log()

    def _back_up(self) -> None:
        if not database.holds_data():
            return
        try:
            self.stderr.write(f"Backed up to {taking.take('upgrade')} before upgrading the database.", str)
        except Refused as refusal:
            raise StartError(
                f"The database needs an upgrade, and a backup before it. {refusal} "
                "Fix that, or name another folder in NATMEM_BACKUP_DIR."
            ) from None
