from ninja import Router

from memories.api import changes, documents, recall, review, subjects
from memories.api.documents import DocumentOut
from memories.api.recall import Evidence

__all__ = ["DocumentOut", "Evidence", "router"]

router = Router()
for part in (changes, review, recall, subjects, documents):
    router.add_router("", part.router)
