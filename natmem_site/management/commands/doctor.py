from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from jobs import queue
from jobs.models import Job
from natmem_site.management.base import NatmemCommand
from operations import database, doctor
from operations.postgres import install


class Command(NatmemCommand):
    help = "Check the database, disk, memory, port, models, queue, index and backups."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="as for `natmem serve`")
        parser.add_argument("--port", type=int, default=8000, help="as for `natmem serve`")
        parser.add_argument("--quick", action="store_true", help="do not load the models")
        parser.add_argument("--retry", action="store_true", help="first put every failed job back in the queue")
        parser.add_argument("--update", action="store_true", help="first fetch patch releases of PostgreSQL")

    def handle(self, *, host: str, port: int, quick: bool, retry: bool, update: bool, **options: Any) -> None:
        if not 0 <= port <= 65535:
            raise CommandError("--port must lie between 0 and 65535.")
        if update and not settings.EMBEDDED_DATABASE:
            raise CommandError("--update is for natmem's own PostgreSQL, and NATMEM_DATABASE_URL names another.")
        if update:
            install.update()
        if retry:
            with database.opened():
                queue.retry(Job.objects.filter(state=Job.State.FAILED))
        styles = {"ok": self.style.SUCCESS, "warning": self.style.WARNING, "fault": self.style.ERROR}
        faults = 0
        for finding in doctor.examine(host, port, with_models=not quick):
            self.stdout.write(f"{styles[finding.level](f'{finding.level:8}')} {finding.subject:11} {finding.text}")
            if finding.remedy:
                self.stdout.write(f"{'':20} -> {finding.remedy}")
            self.stdout.flush()
            faults += finding.level == "fault"
        if faults:
            raise CommandError(f"Faults found: {faults}.")
