from typing import Any

from django.core.management.base import CommandError, CommandParser

from natmem_site import starting
from natmem_site.management.base import NatmemCommand


class Command(NatmemCommand):
    help = "Run natmem: the database, the models and the pages."
    runs_jobs = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on; 0.0.0.0 lets other devices in (%(default)s)"
        )
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (%(default)s)")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        if not 0 <= port <= 65535:
            raise CommandError("--port must lie between 0 and 65535.")
        if not host.strip():
            raise CommandError("--host is empty. Name an address, such as 127.0.0.1 or 0.0.0.0.")
        starting.start((host, port), jobs=self.runs_jobs)
