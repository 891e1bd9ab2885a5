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

    class Meta(InSpace.Meta):
        constraints = [*InSpace.Meta.constraints, HangsOn(field="source", name="document_on_source")]
