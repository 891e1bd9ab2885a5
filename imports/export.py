"""A member's own export: JSON Lines that `natmem import` reads back whole. docs/importing.md describes the format.

It holds the member's own spaces and, of shared ones, only what the member said or added there. That goes for projects
that they have left too.
"""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import Member, Space
from accounts.scope import member_scope, scope
from chat import attachments, titles
from chat.models import Conversation, Message
from imports import fingerprints, items
from imports.readers import natmem
from imports.storing.belongings import settings_of
from memories import documents
from memories.actions import SEEN
from memories.models import Attachment, Edge, Record, Source
from personas.models import Persona
from personas.sheet import Sheet

KINDS = (Record.Kind.FACT, Record.Kind.EPISODE, Record.Kind.SUMMARY)


def file_name() -> str:
    return f"natmem-{timezone.localdate()}.jsonl"


def write(member: Member, file: IO[bytes], by: Member | None) -> None:
    file.writelines(_lines(member, by))


def lines(member: Member) -> Iterator[bytes]:
    return _lines(member, member)


def _lines(member: Member, by: Member | None) -> Iterator[bytes]:
    """No transaction stays open between two pieces, so a slow download holds nothing up."""
    with member_scope(member), audit.crossing(space_ids := _ever_open_to(member), "access", by):
        audit.record("member.export", by, member.id, of=[member.id])
        settings = items.Settings(**settings_of(member))
        talk = list(Conversation.objects.order_by("created_at").values_list("id", flat=True))
        files = (
            documents.library.listed().exclude(outline=[]).filter(Q(space__member=member) | Q(source__author=member))
        )
        said = _sources(member).filter(state=Source.State.LIVE).values("id")
        attached = Attachment.objects.filter(message_id__in=said, source__state=Source.State.LIVE)
        parts: list[tuple[Callable[[Member, Any], Iterator[items.Item]], Sequence[object], int]] = [
            (_personas, list(Persona.objects.filter(owner=member).values_list("id", flat=True)), 20),
            (_conversations, talk, 20),
            (_attachments, list(attached.order_by("source__created_at").values_list("pk", flat=True)), 1),
            (_documents, list(files.values_list("pk", flat=True)), 1),
            (_memories, _histories(member), 200),
            (_evidence, talk, 1),
        ]
    header = {natmem.HEADER: natmem.VERSION, "member": member.name, "time": timezone.now().isoformat()}
    yield json.dumps(header, ensure_ascii=False).encode() + b"\n" + _line(settings)
    for load, ids, at_once in parts:
        for start in range(0, len(ids), at_once):
            with scope(member.workspace_id, space_ids):
                piece = b"".join(map(_line, load(member, ids[start : start + at_once])))
            yield piece


def _ever_open_to(member: Member) -> set[UUID]:
    """What they said in a project is still theirs when they have left it."""
    spaces = Space.objects.filter(Q(member=member) | Q(member=None), project__spaces__member=member)
    return set(spaces.values_list("id", flat=True))


def _line(item: items.Item) -> bytes:
    return item.model_dump_json().encode() + b"\n"


def _place(space: Space) -> items.Place:
    return items.Place.model_validate(
        {"project_kind": space.project.kind, "project": space.project.name, "persona": space.persona_id}
    )


def _sources(member: Member) -> QuerySet[Source]:
    """Without replies that failed before their first word, and what is left of conversations that expired."""
    lasting = Conversation.objects.exclude(kind=Conversation.Kind.TEMPORARY).values("id")
    own = Source.objects.filter(Q(space__member=member) | Q(author=member))
    own = own.filter(Q(conversation_id=None) | Q(conversation_id__in=lasting))
    return own.exclude(text="", state=Source.State.LIVE)


def _records(member: Member) -> QuerySet[Record]:
    worded = Q(author=member, editor_id=None) | Q(editor_id=member.id)
    own = Record.objects.filter(Q(space__member=member, kind__in=KINDS) | worded & Q(kind=Record.Kind.FACT))
    return own.exclude(conversation_id__in=Conversation.objects.filter(kind=Conversation.Kind.TEMPORARY).values("id"))


def _personas(member: Member, ids: Sequence[UUID]) -> Iterator[items.Item]:
    for persona in Persona.objects.filter(id__in=ids):
        picture = base64.b64encode(persona.picture).decode()
        yield items.Persona(id=persona.id, sheet=Sheet.model_validate(persona), picture=picture)


def _conversations(member: Member, ids: Sequence[UUID]) -> Iterator[items.Item]:
    logs = defaultdict(list)
    replies = Message.objects.filter(conversation_id__in=ids, source__role=Source.Role.ASSISTANT)
    outcomes = {row.pop("pk"): row for row in replies.values("pk", *items.Reply.model_fields)}
    for source in _sources(member).filter(conversation_id__in=ids, kind=Source.Kind.MESSAGE).order_by("position"):
        fields = {
            name: getattr(source, name) for name in ("role", "text", "speaker", "state", "off_record", "withheld")
        }
        fields |= {"distilled": source.forming == Source.Forming.DONE, "reply": outcomes.get(source.id)}
        logs[source.conversation_id].append(items.Message(id=str(source.id), time=source.said_at, **fields))
    rows: Any = titles.with_titles(Conversation.objects.filter(id__in=logs).select_related("space__project"))
    # A teammate may have given the title after the member had left.
    joined = set(member.memberships.values_list("project_id", flat=True))
    own_titles = _sources(member).filter(conversation_id__in=logs, kind=Source.Kind.TITLE)
    titled = set(own_titles.values_list("conversation_id", flat=True))
    for conversation in rows.order_by("created_at"):
        may_see_title = conversation.space.project_id in joined or conversation.id in titled
        yield items.Conversation(
            id=str(conversation.id),
            title=(conversation.title or "") if may_see_title else "",
            messages=logs[conversation.id],
            place=_place(conversation.space),
            persona=conversation.persona_id,
            pinned=member.id in conversation.pinned_by,
            archived=member.id in conversation.archived_by,
            distill=conversation.distill,
        )


def _attachments(member: Member, ids: Sequence[UUID]) -> Iterator[items.Item]:
    for file in Attachment.objects.filter(pk__in=ids).select_related("source"):
        assert file.message_id
        yield items.Attachment(
            id=file.pk,
            message=file.message_id,
            name=file.source.speaker,
            sections=[items.Section(**vars(section)) for section in attachments.sections_of(file)],
            blank_pages=file.blank_pages,
            photo=base64.b64encode(file.photo),
        )


def _documents(member: Member, ids: Sequence[UUID]) -> Iterator[items.Item]:
    for document in documents.library.listed().filter(pk__in=ids):
        yield items.Document(
            id=document.pk,
            place=_place(document.space),
            name=document.name,
            version=document.version,
            time=document.source.said_at,
            sections=[items.Section(**vars(section)) for section in documents.library.sections_of(document)],
        )


def _histories(member: Member) -> list[list[UUID]]:
    """The lineages of each memory's values, the oldest memory first."""
    rows = list(_records(member).order_by("said_at").values_list("id", "lineage", "superseded_by"))
    lineage_of = {record_id: lineage for record_id, lineage, _ in rows}
    history_of = {lineage: [lineage] for lineage in lineage_of.values()}
    for _, lineage, successor in rows:
        one, other = history_of[lineage], history_of[lineage_of.get(successor or lineage, lineage)]
        if one is not other:
            one += other
            history_of |= dict.fromkeys(other, one)
    return list({history[0]: history for history in history_of.values()}.values())


def _memories(member: Member, histories: Sequence[Sequence[UUID]]) -> Iterator[items.Item]:
    lineages = {lineage: history[0] for history in histories for lineage in history}
    records = list(
        _records(member).filter(lineage__in=lineages).select_related("space__project", "author").order_by("created_at")
    )
    ids = [record.id for record in records]
    made_from = list(Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=ids).order_by("id"))
    exported = set(_sources(member).filter(id__in={edge.parent_id for edge in made_from}).values_list("id", flat=True))
    links = defaultdict(list)
    for edge in made_from:
        if edge.parent_id in exported:
            links[edge.child_id].append(items.Link(id=edge.parent_id, start=edge.start, end=edge.end))
    borrows = defaultdict(list)
    for edge in Edge.objects.filter(kind=Edge.Kind.BORROWS, child_id__in=ids):
        borrows[edge.child_id].append(edge.parent_id)
    versions = defaultdict(list)
    for record in records:
        linked = {
            "in_conversation": record.conversation_id is not None,
            "made_from": links[record.id],
            "borrows": borrows[record.id],
        }
        own = {name: getattr(record, name) for name in items.Version.model_fields.keys() - linked.keys()}
        if record.author and record.author != member:
            # In a correction of a teammate's fact, "I" is the teammate.
            own["speaker"] = record.speaker or record.author.name
        versions[lineages[record.lineage], record.space].append(items.Version.model_validate(own | linked))
    for (_history, space), found in versions.items():
        yield items.Memory(place=_place(space), versions=found)


def _evidence(member: Member, conversation_ids: Sequence[UUID]) -> Iterator[items.Item]:
    """Only of what the export holds: a reply may also have been shown a teammate's words."""
    replies = _sources(member).filter(conversation_id__in=conversation_ids, role=Source.Role.ASSISTANT)
    edges = list(Edge.objects.filter(kind__in=SEEN, child_id__in=replies.values("id")).order_by("id"))
    if not edges:
        return
    parents = {edge.parent_id for edge in edges}
    records = (_records(member) | Record.objects.filter(source__in=_sources(member))).in_bulk(parents)
    sources = set(_sources(member).filter(id__in=parents).values_list("id", flat=True))
    sights = []
    for edge in edges:
        seen: dict[str, Any] = {"reply": edge.child_id, "kind": edge.kind, "start": edge.start, "end": edge.end}
        if record := records.get(edge.parent_id):
            sights.append(items.Sight(record=fingerprints.of_record(record), source=record.source_id, **seen))
        elif edge.parent_id in sources:
            sights.append(items.Sight(source=edge.parent_id, **seen))
    if sights:
        yield items.Evidence(sights=sights)
