from ninja import Router

from memories.api import changes, recall, review

router = Router()
for part in (changes, review, recall):
    router.add_router("", part.router)
