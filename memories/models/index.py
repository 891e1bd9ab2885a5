from django.db import models
from django.utils import timezone

from accounts.models import InSpace, Space
from accounts.policies import HangsOn
from memories.models.records import Record


class Posting(InSpace):
    """A term in a record. A btree, because PostgreSQL will not use a GIN index under row-level security."""

    # With the strength in the key, a lookup reads the index alone.
    pk = models.CompositePrimaryKey("space", "term", "record", "strength")
    # There are many postings, and hanging on the record already holds them to its space.
    space = models.ForeignKey(Space, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    term = models.TextField()
    record = models.ForeignKey(Record, models.DO_NOTHING, db_constraint=False, related_name="+")
    strength = models.FloatField()

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="record", name="posting_on_record")]


class StoredReading(InSpace):
    """A record's terms, clauses, names and turns of phrase, as memories.index.readings packs them."""

    record = models.OneToOneField(Record, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    packed = models.TextField()
    # An earlier natmem made it, and the record's postings, by other rules.
    is_stale = models.BooleanField(default=False, db_default=False)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="record", name="reading_on_record")]
        indexes = [models.Index(fields=["space"], condition=models.Q(is_stale=True), name="reading_stale")]


class Backlog(InSpace):
    """A record that waits for its vectors."""

    record = models.OneToOneField(Record, models.DO_NOTHING, db_constraint=False, related_name="+")
    # The record's, so that the newest can be found without a join.
    said_at = models.DateTimeField(default=timezone.now)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="record", name="backlog_on_record")]
        indexes = [models.Index(fields=["space", "said_at"], name="backlog_by_time")]


class VectorTable(models.Model):
    """Each embedder has a table of its own, so that a new one can be filled beside the old."""

    embedder = models.TextField(unique=True)
    dimensions = models.IntegerField()
    # Every record has its vectors here, or a job that will make them.
    is_current = models.BooleanField(default=False)

    @property
    def name(self) -> str:
        return f"memories_vector_{self.id}"
