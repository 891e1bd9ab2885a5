from datetime import date, datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.http import FileResponse
from ninja import Query, Router, Schema, Status

from accounts.api import ApiRequest, Paging
from privacy import overview
from privacy.api.guard import admin_of, as_admin
from privacy.auditing import chain, listing
from privacy.downloads import download


class AuditQuery(listing.AuditFilter, Paging):
    pass


class Entry(Schema):
    number: int
    created_at: datetime
    actor_id: UUID | None
    action: str
    target_id: UUID | None
    details: dict[str, Any]
    digest: str


class EntryPage(Schema):
    items: list[Entry]
    count: int


class ChainVerdict(Schema):
    entries: int
    latest_digest: str
    broken_at: int | None


class Series(Schema):
    now: float | None
    by_day: list[float]


class Overview(Schema):
    days: list[date]
    memories: Series
    backlog: Series
    failed_jobs: Series
    first_word_seconds: Series


router = Router()


@router.get("/audit", summary="List the audit log, newest first", response=EntryPage)
def list_entries(request: ApiRequest, query: Query[AuditQuery]) -> dict[str, object]:
    with as_admin(request):
        return query.page(query.entries())


@router.get("/audit/csv", summary="Download the audit log as CSV")
def export_entries(request: ApiRequest, query: Query[listing.AuditFilter]) -> FileResponse:
    with as_admin(request) as admin:
        return download("audit", "csv", partial(listing.write_csv, admin, query))


@router.get("/audit/verify", summary="Check the audit log's hash chain", response=ChainVerdict)
def verify_chain(request: ApiRequest) -> chain.Verdict:
    return chain.verify(admin_of(request).workspace_id)


@router.get("/overview", summary="Get the figures of the last 30 days", response=Overview)
def get_overview(request: ApiRequest) -> overview.Overview:
    return overview.of(admin_of(request))


@router.post("/jobs/retry", summary="Try every failed task again", response={204: None})
def retry_all_jobs(request: ApiRequest) -> Status[None]:
    overview.retry_failures(admin_of(request))
    return Status(204, None)
