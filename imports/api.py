from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.http import StreamingHttpResponse
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from accounts import projects
from accounts.api import ApiRequest, Paging
from accounts.models import Member
from accounts.scope import member_scope
from imports import actions, views
from imports.models import Import
from imports.readers.context import DateOrder, ReadAs
from imports.tally import Tally
from imports.understood import Line, Speaker


class NewImport(Schema):
    project_id: UUID | None = None
    dates: DateOrder = Field("", description="How to read a date like 01/02/2024.")
    as_list: bool = Field(False, description="Keep each line of plain text as a memory.")
    more: bool = Field(False, description="More files or pieces follow. Ask for the preview after the last.")


class Piece(Schema):
    offset: int = Field(0, ge=0, le=2**50, description="0 begins a new file. Any other continues the last.")


class Choices(Schema):
    project_id: UUID | None = None
    me: list[str] | None = Field(None, max_length=300, description="The `speakers` who are you.")


class Answers(Choices):
    read_as: ReadAs | None = Field(None, description="What plain text is. Empty, natmem works it out.")
    dates: DateOrder | None = None


class Start(Choices):
    distill_days: Annotated[int, Field(ge=1, le=36_500)] | Literal["all"] | None = None


class ImportOut(Schema):
    id: UUID
    project_id: UUID
    state: Import.State
    error: str
    time: datetime = Field(validation_alias="created_at")
    file_names: list[str]
    percent: int
    seconds_left: int | None
    preview: Tally
    report: Tally
    speakers: list[Speaker] = Field(description="While it is ready: the people, or the several accounts, in the files.")
    me: list[str] = Field(description="The speakers whose words will be yours.")
    sample: list[Line] = Field(description="While it is ready: the first lines, as they will be stored.")

    @staticmethod
    def resolve_speakers(run: Import) -> list[Speaker]:
        return actions.shown(run).speakers

    @staticmethod
    def resolve_sample(run: Import) -> list[Line]:
        return actions.shown(run).sample

    @staticmethod
    def resolve_seconds_left(run: Import) -> int | None:
        return None if run.time_left is None else int(run.time_left.total_seconds())


class ImportPage(Schema):
    items: list[ImportOut]
    count: int


router = Router(tags=["imports"])


@router.post("/imports", summary="Upload a file. Once its state is `ready`, it has a preview", response=ImportOut)
def begin_import(request: ApiRequest, file: File[UploadedFile], fields: Form[NewImport]) -> Import:
    member = request.auth
    with member_scope(member):
        run = actions.begin(
            member, projects.get(member, fields.project_id), fields.dates, "list" if fields.as_list else ""
        )
        actions.receive(member, run, file.name or "", file.chunks())
        if not fields.more:
            actions.read(member, run)
    return actions.get(member, run.id)


@router.post("/imports/{uuid:import_id}/files", summary="Upload another file, or a piece of one", response=ImportOut)
def add_file(request: ApiRequest, import_id: UUID, file: File[UploadedFile], fields: Form[Piece]) -> Import:
    actions.receive(request.auth, actions.get(request.auth, import_id), file.name or "", file.chunks(), fields.offset)
    return actions.get(request.auth, import_id)


@router.get("/imports", summary="List your imports, newest first", response=ImportPage)
def list_imports(request: ApiRequest, query: Query[Paging]) -> dict[str, object]:
    with member_scope(request.auth):
        return query.page(Import.objects.all())


@router.get("/imports/{uuid:import_id}", summary="Read an import's preview, progress and report", response=ImportOut)
def get_import(request: ApiRequest, import_id: UUID) -> Import:
    return actions.get(request.auth, import_id)


@router.post("/imports/{uuid:import_id}/answers", summary="Correct a preview, and make it again", response=ImportOut)
def answer_import(request: ApiRequest, import_id: UUID, body: Answers) -> Import:
    run = actions.get(request.auth, import_id)
    project = projects.get(request.auth, body.project_id) if body.project_id else None
    actions.answer(request.auth, run, me=body.me, read_as=body.read_as, date_order=body.dates, project=project)
    return actions.get(request.auth, import_id)


@router.post("/imports/{uuid:import_id}/start", summary="Start an import that is ready", response=ImportOut)
def start_import(request: ApiRequest, import_id: UUID, body: Start) -> Import:
    run = actions.get(request.auth, import_id)
    project = projects.get(request.auth, body.project_id) if body.project_id else None
    actions.start(request.auth, run, body.distill_days, project, body.me)
    return actions.get(request.auth, import_id)


def _offer(verb: str, action: Callable[[Member, Import], None], summary: str) -> None:
    def call(request: ApiRequest, import_id: UUID) -> Import:
        action(request.auth, actions.get(request.auth, import_id))
        return actions.get(request.auth, import_id)

    call.__name__ = f"{verb}_import"
    router.post(f"/imports/{{uuid:import_id}}/{verb}", summary=summary, response=ImportOut)(call)


_offer("preview", actions.read, "End an upload that was sent with `more`, and make its preview")
_offer("pause", actions.pause, "Pause an import")
_offer("resume", actions.resume, "Resume a paused import")
_offer("cancel", actions.cancel, "Cancel an import. What is in already stays")
_offer("undo", actions.undo, "Delete all that an import added")


@router.delete("/imports/{uuid:import_id}", summary="Delete an import's report", response={204: None})
def remove_import(request: ApiRequest, import_id: UUID) -> Status[None]:
    actions.remove(request.auth, actions.get(request.auth, import_id))
    return Status(204, None)


@router.get(
    "/export",
    summary="Download all that is yours, as JSON Lines",
    openapi_extra={"responses": {200: {"description": "OK", "content": {"application/jsonl": {}}}}},
)
def export(request: ApiRequest) -> StreamingHttpResponse:
    return views.exported(request, request.auth)
