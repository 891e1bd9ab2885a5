"""The answer to an access request: a ZIP with pages to read and complete JSON. It is never stored."""

import base64
import json
from collections.abc import Collection, Iterable
from itertools import groupby
from operator import itemgetter
from typing import IO, Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Refused
from accounts.models import AuditEntry, Member, Project
from accounts.scope import scope
from chat.models import Instructions
from imports import export
from memories import ledger
from memories.actions import NARRATIVES
from memories.models import Record, Source
from privacy import openings, visits, workspace
from privacy.content import content_models, hangs_on
from privacy.models import PrivacyRequest
from privacy.requests import mentions
from privacy.requests.own_rows import Belongings


def write_own(member: Member, file: IO[bytes]) -> None:
    """It needs no admin, and answers any request of theirs that is waiting."""
    _write_member(member, member, file)
    with scope(member.workspace_id):
        waiting = PrivacyRequest.objects.filter(member=member, kind=PrivacyRequest.Kind.ACCESS, closed_at=None)
        waiting.update(status=PrivacyRequest.Status.DONE, handled_by=member, closed_at=timezone.now())


def write_for(admin: Member, request: PrivacyRequest, chosen: Collection[UUID], file: IO[bytes]) -> None:
    if request.kind != PrivacyRequest.Kind.ACCESS or request.closed_at:
        raise Refused(_("This is not an open request for a copy."))
    if request.member:
        with scope(admin.workspace_id):
            if request.member in openings.closed(admin):
                raise Refused(_("Open this memory first, with a reason."))
        _write_member(admin, request.member, file)
        return
    with openings.reviewing(admin), ZipFile(file, "w", ZIP_DEFLATED) as archive:
        chosen = mentions.checked_choice(request, chosen)
        found: list[Record | Source] = [*mentions.records(request).filter(id__in=chosen)]
        found += mentions.sources(request).filter(id__in=chosen)
        _write_page(archive, "index.html", "mentions", names=request.names, rows=found)
        _write_json(archive, "mentions", ({"kind": row.kind, "time": row.said_at, "text": row.text} for row in found))
        audit.record("request.copy", admin, request.id, mentions=len(found), of=ledger.owners(found))


def _write_member(by: Member, member: Member, file: IO[bytes]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        with scope(member.workspace_id), audit.crossing(workspace.space_ids(), "access", by):
            _write_pages(archive, member)
            for name, rows in _tables(member).items():
                _write_json(archive, name, rows.iterator(chunk_size=20))
            audit.record("request.copy", by, member.id)
        with archive.open("natmem-export.jsonl", "w", force_zip64=True) as entry:
            export.write(member, entry, by)


def _records(own: Belongings) -> QuerySet[Record]:
    """A group's episodes and summaries retell what others said too, perhaps after the member had left."""
    return own.records().exclude(space__member=None, kind__in=NARRATIVES)


def _tables(member: Member) -> dict[str, QuerySet]:
    own = Belongings(member)
    tables = [own.sources(), _records(own), own.personas(), *own.others()]
    for model in content_models():
        # What hangs on a record is its index, which holds nothing more than the record does.
        if model is not Record and "source" in hangs_on(model):
            tables.append(model._default_manager.filter(source__in=own.sources()))
    account = [field.attname for field in Member._meta.concrete_fields if field.name != "password"]
    return {rows.model._meta.model_name: rows.values() for rows in tables} | {
        "account": Member.objects.filter(id=member.id).values(*account),
        "project": Project.objects.filter(spaces__member=member).distinct().values(),
        "token": member.tokens.values("id", "label", "created_at", "used_at"),
        "opening": openings.shown_to(member).values("created_at", "ends_at", "admin__name", "project_id", "reason"),
        "notice": member.notices.values("created_at", "action", "by__name", "project_id", "target_id", "reason"),
        "request": PrivacyRequest.objects.filter(member=member).values(
            "id", "kind", "status", "created_at", "closed_at", "note", "answer", "receipt"
        ),
        "audit": AuditEntry.objects.filter(Q(actor_id=member.id) | Q(target_id=member.id)).order_by("number").values(),
    }


def _write_pages(archive: ZipFile, member: Member) -> None:
    own, conversations = Belongings(member), []
    words = own.sources().exclude(text="").order_by("conversation_id", "-kind", "position")
    for conversation_id, group in groupby(
        words.exclude(conversation_id=None).iterator(), lambda row: row.conversation_id
    ):
        log = list(group)
        title = log.pop(0).text if log[0].kind == Source.Kind.TITLE else _("Untitled")
        if log:
            path = f"conversations/{conversation_id}.html"
            _write_page(archive, path, "conversation", title=title, log=log, member=member)
            conversations.append({"path": path, "title": title, "time": log[0].said_at})
    documents = []
    for source in words.filter(kind=Source.Kind.DOCUMENT).select_related("document").iterator(chunk_size=5):
        path, title = f"documents/{source.id}.html", source.document.name
        _write_page(archive, path, "conversation", title=title, log=[source], member=member)
        documents.append({"path": path, "title": title, "time": source.created_at})
    learnt = _records(own).filter(source=None).select_related("space__project").order_by("kind", "said_at")
    _write_page(
        archive,
        "index.html",
        "index",
        member=member,
        instructions=Instructions.objects.filter(member=member).first(),
        records=learnt.iterator(),
        conversations=sorted(conversations, key=itemgetter("time")),
        documents=documents,
        personas=own.personas(),
        visits=visits.described(visits.of(member)),
    )


def _write_page(archive: ZipFile, path: str, template: str, **context: object) -> None:
    archive.writestr(path, render_to_string(f"privacy/access/{template}.html", context))


class _Encoder(DjangoJSONEncoder):
    def default(self, value: Any) -> Any:
        return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else super().default(value)


def _write_json(archive: ZipFile, name: str, rows: Iterable[object]) -> None:
    with archive.open(f"data/{name}.json", "w", force_zip64=True) as entry:
        entry.write(b"[")
        for number, row in enumerate(rows):
            entry.write(
                (",\n" if number else "\n").encode() + json.dumps(row, cls=_Encoder, ensure_ascii=False).encode()
            )
        entry.write(b"\n]\n")
