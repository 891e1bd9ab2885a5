"""Changing and forgetting memories, one at a time or several at once.

The calls join the router of `records`, because all the methods of one path must be in one router.
"""

from datetime import datetime
from functools import partial
from typing import Literal, Self
from uuid import UUID

from django.db import transaction
from ninja import Field, Schema, Status
from pydantic import model_validator

from accounts import projects
from accounts.api import ApiRequest
from accounts.models import Member, Project
from accounts.scope import member_scope
from accounts.times import Moment, in_zone
from memories import actions, forgetting
from memories.actions import bulk
from memories.api.records import router
from memories.api.schemas import Chosen, Memory
from memories.models import Record, Source


class Flags(Schema):
    """What is left out stays as it is."""

    status: Literal["active", "retracted"] | None = Field(None, description="`active` restores this version.")
    pinned: bool | None = None
    promise: Record.Promise | None = None
    expires_at: Moment | None = Field(None, description="Null takes the expiry away.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_fields_set - {"ids"}:
            raise ValueError(f"give at least one of {', '.join(sorted(type(self).model_fields.keys() - {'ids'}))}")
        return self


class Change(Flags):
    text: str | None = None


class Changes(Chosen, Flags):
    pass


class Sharing(Schema):
    project_id: UUID | None = Field(None, description="By default, Everyone.")
    text: str | None = Field(None, description="Other words for the copy. Needed for anything but a fact.")


class Sharings(Chosen):
    project_id: UUID | None = Field(None, description="By default, Everyone.")


class Done(Schema):
    count: int = Field(description="How many it was done to. Those that it does not fit are passed over.")


class Forgetting(Chosen):
    with_messages: bool = False
    dry_run: bool = Field(False, description="Only count what would go.")


class Forgotten(Schema):
    records: int
    deleted_messages: int
    withdrawn_messages: int = Field(description="Messages that stay, but lose words to memory.")
    last_backup_expires_at: datetime | None = Field(description="Of natmem's own backups that hold any of it.")


@router.patch(
    "/memories/{uuid:memory_id}", summary="Correct or mark a memory, and get it as it now is", response=Memory
)
def change_memory(request: ApiRequest, memory_id: UUID, body: Change) -> Record:
    """New `text` makes a new version, which is returned."""
    with member_scope(request.auth):
        record = actions.get(request.auth, memory_id)
        if body.text is not None:
            record = actions.correct(request.auth, record, body.text)
        return actions.get(request.auth, _mark(request.auth, record, body).id)


@router.patch("/memories", summary="Mark up to 1,000 memories alike", response=Done)
def change_memories(request: ApiRequest, body: Changes) -> Done:
    with member_scope(request.auth):
        return Done(count=bulk.apply(request.auth, actions.get_all(request.auth, body.ids), partial(_mark, marks=body)))


@router.post("/memories/{uuid:memory_id}/share", summary="Give a project a copy of a fact", response=Memory)
def share_memory(request: ApiRequest, memory_id: UUID, body: Sharing) -> Record:
    record = actions.get(request.auth, memory_id)
    return actions.share(request.auth, record, _audience(request.auth, body.project_id), body.text)


@router.post("/memories/share", summary="Share up to 1,000 facts as they stand", response=Done)
def share_memories(request: ApiRequest, body: Sharings) -> Done:
    share = partial(actions.share, project=_audience(request.auth, body.project_id))
    with member_scope(request.auth):
        return Done(count=bulk.apply(request.auth, actions.get_all(request.auth, body.ids), share))


@router.delete("/memories/{uuid:memory_id}", summary="Forget a memory, in every version", response={204: None})
def forget_memory(request: ApiRequest, memory_id: UUID, with_messages: bool = False) -> Status[None]:
    """Its words are blanked wherever you said them. `with_messages` deletes those messages whole."""
    forget_memories(request, Forgetting(ids=[memory_id], with_messages=with_messages, dry_run=False))
    return Status(204, None)


@router.post("/memories/forget", summary="Forget up to 1,000 memories, or count what would go", response=Forgotten)
def forget_memories(request: ApiRequest, body: Forgetting) -> Forgotten:
    with member_scope(request.auth):
        ids = [record.id for record in actions.get_all(request.auth, body.ids)]
        target = forgetting.Target(records=ids, with_messages=body.with_messages)
        fallout = (forgetting.preview if body.dry_run else forgetting.forget)(target, request.auth)
    return Forgotten(
        records=len(fallout.records),
        deleted_messages=sum(each.kind == Source.Kind.MESSAGE for each in fallout.deleted.values()),
        withdrawn_messages=len(fallout.messages_left),
        last_backup_expires_at=forgetting.backups.last_expiry(fallout),
    )


def _audience(member: Member, project_id: UUID | None) -> Project:
    return projects.get(member, project_id or projects.everyone(member.workspace_id).id)


@transaction.atomic
def _mark(member: Member, record: Record, marks: Flags) -> Record:
    if marks.status == Record.Status.ACTIVE:
        record = actions.restore(member, record)
    if marks.pinned is not None:
        record = actions.pin(member, record, marks.pinned)
    if marks.promise:
        record = actions.set_promise(member, record, marks.promise)
    if "expires_at" in marks.model_fields_set:
        record = actions.set_expiry(member, record, marks.expires_at and in_zone(marks.expires_at, member.zone))
    if marks.status == Record.Status.RETRACTED:
        record = actions.retract(member, record)
    return record
