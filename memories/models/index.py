from django.db import models

from accounts.models import InSpace
from accounts.policies import HangsOn
from memories.models.records import Record


class Posting(InSpace):
    """A term in a record. A btree, because PostgreSQL will not use a GIN index under row-level security."""

    record = models.ForeignKey(Record, models.DO_NOTHING, db_constraint=False, related_name="+")
    term = models.TextField()
    count = models.IntegerField()
    record_length = models.IntegerField()

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="record", name="posting_on_record")]
        indexes = [models.Index(fields=["space", "term"], name="posting_by_term")]


class VectorTable(models.Model):
    """Each embedder has a table of its own, so that a new one can be filled beside the old."""

    embedder = models.TextField(unique=True)
    dimensions = models.IntegerField()

    @property
    def name(self) -> str:
        return f"memories_vector_{self.id}"
