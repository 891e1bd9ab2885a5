"""Adding, replacing and deleting documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID, uuid4

from django.db import connection
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, journal, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import member_scope, space_scope
from accounts.text import checked
from memories import forgetting, index
from memories.documents import formats
from memories.documents.sections import Section
from memories.documents.splitting import passages
from memories.language.secrets import mask
from memories.models import Edge, Record, Source
from memories.models.documents import Document

LONGEST_FILE_NAME = 255
BETWEEN_SECTIONS = "\n\n"


def listed() -> QuerySet[Document]:
    """The documents of the spaces in force, each with its number of `passages`."""
    counts = Record.objects.filter(source_id=OuterRef("pk")).values("source_id").annotate(count=Count("id"))
    rows = Document.objects.filter(source__state=Source.State.LIVE).select_related("source__author", "space__project")
    rows = rows.annotate(passages=Coalesce(Subquery(counts.values("count")), 0), added_at=F("source__said_at"))
    return rows.defer("source__text").order_by(Lower("name"), "pk")


def get(member: Member, document_id: UUID) -> Document:
    with member_scope(member):
        return get_object_or_404(listed(), pk=document_id)


def add(member: Member, project: Project, name: str, data: bytes, *, shared: bool = False) -> Document:
    """It replaces nothing. If a document there has the very same contents, that one is returned."""
    if shared and project.kind == Project.Kind.PERSONAL:
        raise Refused(_("A personal project cannot be shared."))
    space = spaces.shared_space(project) if shared else spaces.own_space(member, project)
    name, sections = _read(name, data)
    with _taking_turns(member, space):
        return holding(sections).filter(space=space).first() or get(member, store(member, space, name, sections).pk)


def replace(member: Member, document: Document, name: str, data: bytes) -> Document:
    name, sections = _read(name, data)
    with _taking_turns(member, document.space):
        document = get(member, document.pk)
        if holding(sections).filter(pk=document.pk, name=name).exists():
            return document
        new_id = uuid4()
        with journal.deleting(document.pk, successor=new_id):
            delete(member, document)
        return get(member, store(member, document.space, name, sections, document.version + 1, id=new_id).pk)


def holding(sections: Sequence[Section]) -> QuerySet[Document]:
    """Those with just these contents, under any name."""
    return listed().filter(source__text=_text(sections), outline=_outline(sections))


def _read(name: str, data: bytes) -> tuple[str, Sequence[Section]]:
    name = " ".join(checked(name, _("The name"), LONGEST_FILE_NAME).split())
    return name, formats.read(name, data)


@contextmanager
def _taking_turns(member: Member, space: Space) -> Iterator[None]:
    """Or a file that is sent twice at once would be added twice."""
    with member_scope(member):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"documents {space.id}"])
        yield


def _text(sections: Sequence[Section]) -> str:
    return BETWEEN_SECTIONS.join(section.text for section in sections)


def _outline(sections: Sequence[Section]) -> list[list[object]]:
    return [[len(section.text), section.heading, section.page] for section in sections]


def _free_name(space: Space, name: str) -> str:
    """A namesake is numbered, so that a citation names one document."""
    taken = set(Document.objects.filter(space=space).values_list("name", flat=True))
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def store(
    member: Member, space: Space, name: str, sections: Sequence[Section], version: int = 1, **fields: Any
) -> Document:
    """`fields` are the source's."""
    text, outline = _text(sections), _outline(sections)
    with space_scope(space):
        epochs.hold([space.id])
        name = _free_name(space, name)
        source = Source.objects.create(space=space, kind=Source.Kind.DOCUMENT, text=text, author=member, **fields)
        document = Document.objects.create(source=source, space=space, name=name, version=version, outline=outline)
        records = Record.objects.bulk_create(_passages(source, name, sections), batch_size=1000)
        made_from = {"kind": Edge.Kind.MADE_FROM, "child_space_id": space.id, "parent_id": source.id}
        Edge.objects.bulk_create(
            (
                Edge(child_id=each.id, start=each.start, end=each.start + len(each.text), **made_from)
                for each in records
            ),
            batch_size=1000,
        )
        index.add_records(space, records, member.id)
        audit.record("document.add", member, source.id, passages=len(records), version=version)
        events.memory_changed(space.id)
    return document


def _passages(source: Source, name: str, sections: Sequence[Section]) -> Iterator[Record]:
    offset = 0
    for section in sections:
        masked = mask(section.text)
        for start, end in passages(masked):
            yield Record(
                space_id=source.space_id,
                kind=Record.Kind.PASSAGE,
                origin=Record.Origin.VERBATIM,
                text=masked[start:end],
                source=source,
                start=offset + start,
                cue=mask(section.citation(name)),
                said_at=source.said_at,
                author_id=source.author_id,
            )
        offset += len(section.text) + len(BETWEEN_SECTIONS)


def sections_of(document: Document) -> Iterator[Section]:
    text, offset = document.source.text, 0
    for length, heading, page in document.outline:
        yield Section(text[offset : offset + length], heading, page)
        offset += length + len(BETWEEN_SECTIONS)


def pages_without_text(document: Document) -> int:
    """Among a PDF's pages, up to the last that has some."""
    pages = {page for _length, _heading, page in document.outline if page}
    return max(pages, default=0) - len(pages)


def may_change(member: Member, document: Document) -> bool:
    return document.source.author_id in (member.id, None) or member.is_admin


def delete(member: Member, document: Document) -> None:
    if not may_change(member, document):
        raise Refused(_("Only an admin, or the member who added “%(name)s”, can change it.") % {"name": document.name})
    with member_scope(member), journal.deleting(document.pk):
        forgetting.forget(forgetting.Target(sources=[document.pk]), member)
        audit.record("document.delete", member, document.pk)
