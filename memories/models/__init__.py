from memories.models.documents import Attachment, Document, Scan
from memories.models.edges import Edge, Tombstone
from memories.models.index import Backlog, Posting, StoredReading, VectorTable
from memories.models.records import Record
from memories.models.sources import Source
from memories.models.trials import Trial

__all__ = [
    "Attachment",
    "Backlog",
    "Document",
    "Edge",
    "Posting",
    "Record",
    "Scan",
    "Source",
    "StoredReading",
    "Tombstone",
    "Trial",
    "VectorTable",
]
