from ninja import Router, Schema

from accounts.api import ApiRequest
from jobs import queue


class Status(Schema):
    indexing: int
    distilling: int
    failed: int


router = Router(tags=["status"])


@router.get("/status", summary="Count your unfinished and failed background work", response=Status)
def status(request: ApiRequest) -> dict[str, int]:
    return queue.counts(request.auth)
