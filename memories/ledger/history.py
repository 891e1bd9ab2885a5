"""A fact's history: its corrections, which share its lineage, and the values before and after it, which do not."""

from uuid import UUID

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from memories.models import Record

_LINKED = """
WITH RECURSIVE linked AS (
    SELECT id, lineage, superseded_by FROM memories_record WHERE id = %s
    UNION SELECT r.id, r.lineage, r.superseded_by FROM linked l JOIN memories_record r
    ON r.lineage = l.lineage OR r.id = l.superseded_by OR r.superseded_by = l.id
) SELECT id FROM linked
"""


def history_of(record_id: UUID) -> QuerySet[Record]:
    """At most one of them is current."""
    return Record.objects.filter(id__in=RawSQL(_LINKED, [record_id]))
