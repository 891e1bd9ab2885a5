"""What a record is indexed by, besides its text."""

from memories.models import Record


def label_of(record: Record) -> str:
    """An episode's topic, a passage's heading, or whose attribute a fact gives."""
    return " ".join(filter(None, [record.cue, record.subject, record.attribute]))
