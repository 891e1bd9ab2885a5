from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.http import FileResponse
from ninja import Router, Schema, Status

from accounts.api import ApiRequest
from accounts.models import Notice
from accounts.scope import scope
from privacy import openings
from privacy.api.memory import OpeningOut
from privacy.downloads import download
from privacy.models import Opening, PrivacyRequest
from privacy.requests import access, filing


class OwnRequest(Schema):
    kind: PrivacyRequest.Kind
    note: str = ""
    keeps_account: bool = False


class RequestOut(OwnRequest):
    id: UUID
    status: PrivacyRequest.Status
    member_id: UUID | None
    names: list[str]
    created_at: datetime
    due_at: datetime
    closed_at: datetime | None
    answer: str
    problem: str
    receipt: dict[str, Any] | None

    @staticmethod
    def resolve_receipt(request: PrivacyRequest) -> dict[str, Any] | None:
        return request.receipt if request.has_receipt else None


class NoticeOut(Schema):
    action: str
    # Null is whoever runs the machine.
    by_id: UUID | None
    project_id: UUID | None
    target_id: UUID | None
    reason: str
    created_at: datetime


router = Router()


@router.get("/privacy/openings", summary="See when and why an admin opened your memory", response=list[OpeningOut])
def list_openings(request: ApiRequest) -> list[Opening]:
    with scope(request.auth.workspace_id):
        return list(openings.shown_to(request.auth))


@router.get("/privacy/notices", summary="See what others have done with your data", response=list[NoticeOut])
def list_notices(request: ApiRequest) -> list[Notice]:
    with scope(request.auth.workspace_id):
        return list(request.auth.notices.order_by("-created_at"))


@router.post("/privacy/copy", summary="Download all your data as a ZIP")
def download_own(request: ApiRequest) -> FileResponse:
    return download("data", "zip", partial(access.write_own, request.auth))


@router.get("/privacy/requests", summary="List your privacy requests", response=list[RequestOut])
def list_own_requests(request: ApiRequest) -> list[PrivacyRequest]:
    with scope(request.auth.workspace_id):
        return list(filing.visible_to(request.auth).filter(member=request.auth))


@router.post("/privacy/requests", summary="File a privacy request", response=RequestOut)
def file_own_request(request: ApiRequest, body: OwnRequest) -> PrivacyRequest:
    return filing.file(request.auth, body.kind, request.auth, body.note, keeps_account=body.keeps_account)


@router.delete("/privacy/requests/{uuid:request_id}", summary="Withdraw a request", response={204: None})
def withdraw_request(request: ApiRequest, request_id: UUID) -> Status[None]:
    filing.withdraw(request.auth, filing.get(request.auth, request_id))
    return Status(204, None)
