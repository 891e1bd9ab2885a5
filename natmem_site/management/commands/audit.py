from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.models import AuditEntry, Workspace
from accounts.scope import scope
from natmem_site.management.base import DatabaseCommand
from privacy.auditing import chain


class Command(DatabaseCommand):
    help = "Check that the audit log has not been changed."

    def add_arguments(self, parser: CommandParser) -> None:
        verify = parser.add_subparsers(dest="verb", required=True).add_parser("verify", help="check every hash")
        verify.add_argument("--includes", metavar="DIGEST", help="a digest noted earlier, which must still be there")

    def handle(self, *, includes: str | None, **options: Any) -> None:
        faults, is_included = [], not includes
        for workspace in Workspace.objects.order_by("name"):
            verdict = chain.verify(workspace.id)
            if verdict.broken_at:
                faults.append(f"{workspace.name}: entry {verdict.broken_at} was changed, or one before it is missing.")
            else:
                self.stdout.write(f"{workspace.name}: {verdict.entries} entries, intact, up to {verdict.latest_digest}")
            with scope(workspace.id):
                is_included = is_included or AuditEntry.objects.filter(digest=includes).exists()
        if not is_included:
            faults.append("No entry has that digest. The log was cut short or rewritten, or the entry has expired.")
        if faults:
            raise CommandError("\n".join(faults))
