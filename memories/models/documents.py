from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import InSpace
from accounts.policies import HangsOn
from memories.models.sources import Source


class Document(InSpace):
    """A document's name and shape. Its text, author, time and id are its source's. The file itself is not kept."""

    source = models.OneToOneField(Source, models.DO_NOTHING, primary_key=True, db_constraint=False)
    name = models.TextField()
    version = models.IntegerField(default=1)
    # For each section: its length in the text, its heading and its page.
    outline = models.JSONField(default=list)
    # The file's SHA-256, by which a scan is known before it is read.
    digest = models.TextField(default="")
    # Those with a picture in which no text was found.
    blank_pages = ArrayField(models.IntegerField(), default=list)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="source", name="document_on_source")]


class Scan(InSpace):
    """A document's file, for as long as it has pages to be recognised."""

    source = models.OneToOneField(Source, models.DO_NOTHING, primary_key=True, db_constraint=False)
    file = models.BinaryField()
    pages_left = ArrayField(models.IntegerField())
    page_count = models.IntegerField()

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="source", name="scan_on_source")]


class Attachment(InSpace):
    """A file that was sent with a message. Its name and text are its source's. Only a photo is itself kept."""

    source = models.OneToOneField(Source, models.DO_NOTHING, primary_key=True, db_constraint=False)
    # None until it is sent.
    message_id = models.UUIDField(null=True, db_index=True)
    outline = models.JSONField(default=list)
    blank_pages = ArrayField(models.IntegerField(), default=list)
    photo = models.BinaryField(default=b"")
    # Whether a model was given the photo, once a reply has tried.
    was_seen = models.BooleanField(null=True)

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="source", name="attachment_on_source")]
