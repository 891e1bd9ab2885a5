"""Adding, replacing and deleting documents."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, spaces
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
    """A file with the name of one that is there is its new version."""
    if shared and project.kind == Project.Kind.PERSONAL:
        raise Refused(_("A personal project cannot be shared."))
    return _put(member, spaces.shared_space(project) if shared else spaces.own_space(member, project), name, data)


def replace(member: Member, document: Document, name: str, data: bytes) -> Document:
    return _put(member, document.space, name, data, document.pk)


def _put(member: Member, space: Space, name: str, data: bytes, replaced_id: UUID | None = None) -> Document:
    name = " ".join(checked(name, _("The name"), LONGEST_FILE_NAME).split())
    sections = formats.read(name, data)
    with member_scope(member):
        # Two uploads of one name take turns here, so the second replaces the first.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"documents {space.id}"])
        here = listed().filter(space=space)
        earlier = list(here.filter(name__iexact=name) | here.filter(pk=replaced_id))
        if len(earlier) == 1 and earlier[0].name == name and list(sections_of(earlier[0])) == sections:
            return earlier[0]
        for document in earlier:
            delete(member, document)
        version = max((document.version for document in earlier), default=0) + 1
        return get(member, store(member, space, name, sections, version).pk)


def store(
    member: Member, space: Space, name: str, sections: Sequence[Section], version: int = 1, **fields: Any
) -> Document:
    """`fields` are the source's."""
    text = BETWEEN_SECTIONS.join(section.text for section in sections)
    outline = [[len(section.text), section.heading, section.page] for section in sections]
    with space_scope(space):
        epochs.hold([space.id])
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
    with member_scope(member):
        forgetting.forget(forgetting.Target(sources=[document.pk]), member)
        audit.record("document.delete", member, document.pk)
