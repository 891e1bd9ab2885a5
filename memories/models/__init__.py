from memories.models import documents  # noqa: F401
from memories.models.edges import Edge, Tombstone
from memories.models.index import Posting, VectorTable
from memories.models.records import Record
from memories.models.sources import Source

__all__ = ["Edge", "Posting", "Record", "Source", "Tombstone", "VectorTable"]
