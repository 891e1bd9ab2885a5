from django.db import models
from django.utils import timezone


class Edge(models.Model):
    """The child derives from the parent. Only ids are held, so forgetting can follow an edge into any space."""

    class Kind(models.TextChoices):
        # A record, and a source or record that it was made from.
        MADE_FROM = "made_from"
        # A fact, and a known fact or another message that lent it a detail: "same time".
        BORROWS = "borrows"
        # A fact, and a message that denies, ends or settles it.
        CHANGED_BY = "changed_by"
        # A shared fact, and the private one that it copies.
        COPY_OF = "copy_of"
        # A reply's source, and a record that its prompt held as evidence, or in its stable part.
        # When such a record is removed, the reply is linked as primed to what lay behind it.
        SHOWN = "shown"
        PRIMED = "primed"
        # A reply that natmem 0.1.0 withdrew, and the member whose deleted words it repeats. An erasure deletes it.
        ECHO_OF = "echo_of"

    kind = models.TextField(choices=Kind)
    child_id = models.UUIDField(db_index=True)
    child_space_id = models.UUIDField()
    parent_id = models.UUIDField()
    # The stretch of the parent's text that was quoted or shown. Offsets, so that no words are copied.
    start = models.IntegerField(null=True)
    end = models.IntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["parent_id", "child_id", "kind"], name="one_edge")]


class Tombstone(models.Model):
    """A keyed hash of something deleted, so that an import, a rebuild or a restore does not bring it back."""

    digest = models.TextField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)
