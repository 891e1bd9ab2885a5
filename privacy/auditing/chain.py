"""Checks the audit log's hash chain, and prunes its old end."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection, connections, transaction
from django.db.models import Max, Min, QuerySet

from accounts.models import AuditEntry
from accounts.scope import scope

PRUNE = "audit.prune"
FIRST_BROKEN = """
SELECT min(number) FROM (
    SELECT number, digest,
        lag(number, 1, %(number)s::bigint) OVER chain + 1 AS due_number,
        audit_digest(lag(digest, 1, %(digest)s) OVER chain, entry) AS due_digest
    FROM accounts_auditentry entry WHERE number IS NOT NULL WINDOW chain AS (ORDER BY number)
) links WHERE number <> due_number OR digest <> due_digest
"""


@dataclass(frozen=True)
class Verdict:
    entries: int
    latest_digest: str
    # The first entry that was changed, or that follows a missing one.
    broken_at: int | None


def verify(workspace_id: UUID) -> Verdict:
    with scope(workspace_id), connection.cursor() as cursor:
        chained = AuditEntry.objects.exclude(number=None).order_by("number")
        pruned, latest = chained.filter(action=PRUNE).last(), chained.last()
        start = pruned.details if pruned else {}
        cursor.execute(FIRST_BROKEN, {"number": start.get("through", 0), "digest": start.get("digest", "")})
        broken_at = cursor.fetchone()[0]
        if broken_at is None and AuditEntry.objects.filter(number=None).exists():
            broken_at = (latest.number or 0 if latest else 0) + 1
        return Verdict(chained.count(), latest.digest if latest else "", broken_at)


def older_than(moment: datetime) -> QuerySet[AuditEntry]:
    """The start of the chain. The latest entry always stays, for the next to be chained to."""
    first_kept = AuditEntry.objects.filter(created_at__gte=moment).aggregate(number=Min("number"))["number"]
    first_kept = first_kept or AuditEntry.objects.aggregate(number=Max("number"))["number"]
    return AuditEntry.objects.filter(number__lt=first_kept or 0)


def prune(workspace_id: UUID, moment: datetime) -> int:
    """The entry that tells of it holds the last pruned digest, from which the rest still verifies."""
    with scope(workspace_id):
        last = older_than(moment).order_by("number").last()
    # Pruning must not carry away the evidence of tampering.
    if last is None or verify(workspace_id).broken_at:
        return 0
    log = AuditEntry.objects.using("owner")
    try:
        with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
            cursor.execute("SELECT set_config('natmem.workspace', %s, true)", [str(workspace_id)])
            count = log.filter(workspace_id=workspace_id, number__lte=last.number).delete()[0]
            details = {"entries": count, "through": last.number, "digest": last.digest}
            log.create(workspace_id=workspace_id, action=PRUNE, details=details)
    finally:
        connections["owner"].close()
    return count
