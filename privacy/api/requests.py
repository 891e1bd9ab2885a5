from datetime import datetime
from typing import Literal
from uuid import UUID

from django.http import FileResponse
from ninja import Field, Query, Router, Schema

from accounts.api import ApiRequest, Ids, Paging
from privacy import workspace
from privacy.api.guard import admin_of, as_admin
from privacy.api.own import OwnRequest, RequestOut
from privacy.downloads import download
from privacy.models import PrivacyRequest
from privacy.requests import access, erasure, filing, preview, restriction


class NewRequest(OwnRequest):
    # Without one, it is about whoever the names stand for.
    member_id: UUID | None = None
    names: list[str] = Field([], fail_fast=True)


class RequestPage(Schema):
    items: list[RequestOut]
    count: int


class Names(Schema):
    names: list[str]


class MentionOut(Schema):
    id: UUID = Field(validation_alias="row.id")
    kind: str = Field(validation_alias="row.kind")
    time: datetime = Field(validation_alias="row.said_at")
    excerpt: str


class OfferOut(Schema):
    id: UUID
    kind: str
    text: str


class PreviewOut(Schema):
    belongings: dict[str, int]
    mentions: list[MentionOut]
    mention_count: int
    offers: list[OfferOut]
    offer_count: int
    unsearched_ids: list[UUID]


class Chosen(Schema):
    mention_ids: Ids = []


class Erase(Chosen):
    hand_over_ids: Ids = []
    heir_id: UUID | None = None
    # Without it, as the request asks.
    keeps_account: bool | None = None


class Closing(Schema):
    status: Literal["done", "declined"]
    answer: str = ""


router = Router()
ONE = "/requests/{uuid:request_id}"


@router.get("/requests", summary="List privacy requests, open ones first", response=RequestPage)
def list_requests(request: ApiRequest, query: Query[Paging]) -> dict[str, object]:
    with as_admin(request) as admin:
        return query.page(filing.visible_to(admin))


@router.post("/requests", summary="File a request for a member or a third party", response=RequestOut)
def file_request(request: ApiRequest, body: NewRequest) -> PrivacyRequest:
    with as_admin(request) as admin:
        member = workspace.member(body.member_id) if body.member_id else None
        return filing.file(admin, body.kind, member, body.note, body.names, body.keeps_account)


@router.get(ONE, summary="Read a request, and an erasure's receipt", response=RequestOut)
def get_request(request: ApiRequest, request_id: UUID) -> PrivacyRequest:
    return filing.get(admin_of(request), request_id)


@router.patch(ONE, summary="Change the names to search for", response=RequestOut)
def set_names(request: ApiRequest, request_id: UUID, body: Names) -> PrivacyRequest:
    filing.set_names(request.auth, get_request(request, request_id), body.names)
    return get_request(request, request_id)


@router.get(f"{ONE}/preview", summary="See what it covers", response=PreviewOut)
def preview_request(request: ApiRequest, request_id: UUID) -> preview.Preview:
    return preview.of(request.auth, get_request(request, request_id))


@router.post(f"{ONE}/copy", summary="Download the ZIP for an access request")
def download_copy(request: ApiRequest, request_id: UUID, body: Chosen) -> FileResponse:
    filed = get_request(request, request_id)
    return download("data", "zip", lambda file: access.write_for(request.auth, filed, body.mention_ids, file))


@router.post(f"{ONE}/erase", summary="Start an erasure, or resume one that failed", response=RequestOut)
def erase(request: ApiRequest, request_id: UUID, body: Erase) -> PrivacyRequest:
    with as_admin(request) as admin:
        filed = get_request(request, request_id)
        if filed.is_running:
            erasure.resume(admin, filed)
        else:
            erasure.begin(
                admin,
                filed,
                chosen=body.mention_ids,
                handed_over=body.hand_over_ids,
                heir=workspace.member(body.heir_id) if body.heir_id else None,
                keeps_account=body.keeps_account,
            )
        return get_request(request, request_id)


@router.post(f"{ONE}/restrict", summary="Put a restriction in force", response=RequestOut)
def restrict(request: ApiRequest, request_id: UUID, body: Chosen) -> PrivacyRequest:
    restriction.impose(request.auth, get_request(request, request_id), body.mention_ids)
    return get_request(request, request_id)


@router.post(f"{ONE}/lift", summary="Lift a restriction", response=RequestOut)
def lift(request: ApiRequest, request_id: UUID) -> PrivacyRequest:
    restriction.lift(request.auth, get_request(request, request_id))
    return get_request(request, request_id)


@router.post(f"{ONE}/close", summary="Mark a request as done, or decline it", response=RequestOut)
def close(request: ApiRequest, request_id: UUID, body: Closing) -> PrivacyRequest:
    filing.close(request.auth, get_request(request, request_id), body.status, body.answer)
    return get_request(request, request_id)
