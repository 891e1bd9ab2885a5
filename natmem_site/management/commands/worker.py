from typing import Any

from natmem_site import starting
from natmem_site.management.base import NatmemCommand


class Command(NatmemCommand):
    help = "Run the jobs of a team deployment, and serve no pages."

    def handle(self, **options: Any) -> None:
        starting.start(None, jobs=True)
