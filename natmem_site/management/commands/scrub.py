from datetime import timedelta
from typing import Any

from django.core.management.base import CommandParser

from natmem_site.management.base import DatabaseCommand
from privacy import scrub


class Command(DatabaseCommand):
    help = "Remove what was deleted from the database's files and the logs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait", type=int, default=600, metavar="SECONDS", help="how long to wait for a backup or a transaction"
        )

    def handle(self, *, wait: int, **options: Any) -> None:
        limits = scrub.run(timedelta(seconds=wait), self.stderr.write)
        self.stdout.write("Scrubbed, with these limits:" if limits else "Scrubbed.")
        for limit in limits:
            self.stdout.write(f"- {scrub.LIMITS[limit]}")
