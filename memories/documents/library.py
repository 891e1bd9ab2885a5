"""Adding, replacing and deleting documents."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Lower
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, journal, locks, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import member_scope, space_scope
from accounts.text import checked
from memories import forgetting
from memories.documents import formats, scans, writing
from memories.documents.sections import Section
from memories.language.blanks import BLANK
from memories.models import Record, Source
from memories.models.documents import Document

LONGEST_FILE_NAME = 255
# The pages of a scan that are read before it replaces a document.
TRIED = 3
_FOR_EVERYONE = Q(space__project__kind=Project.Kind.EVERYONE, space__member=None)


def listed() -> QuerySet[Document]:
    """The documents of the spaces in force, each with its number of `passages`, and how far its scan has been read."""
    counts = Record.objects.filter(source_id=OuterRef("pk")).values("source_id").annotate(count=Count("id"))
    rows = Document.objects.filter(source__state=Source.State.LIVE).select_related("source__author", "space__project")
    rows = rows.annotate(passages=Coalesce(Subquery(counts.values("count")), 0), added_at=F("source__said_at"))
    rows = rows.annotate(pages_left=F("source__scan__pages_left"), page_count=F("source__scan__page_count"))
    return rows.defer("source__text").order_by(Lower("name"), "pk")


def used_in(project: Project) -> QuerySet[Document]:
    return listed().filter(Q(space__project=project) | _FOR_EVERYONE)


def get(member: Member, document_id: UUID) -> Document:
    with member_scope(member):
        return get_object_or_404(listed(), pk=document_id)


def add(member: Member, project: Project, name: str, data: bytes, *, shared: bool = False) -> Document:
    """It replaces nothing. If the same is there already, or is shared with the project, that one is returned."""
    if shared and project.kind == Project.Kind.PERSONAL:
        raise Refused(_("A personal project cannot be shared."))
    space = spaces.shared_space(project) if shared else spaces.own_space(member, project)
    name = file_name(name)
    return add_reading(member, space, name, formats.read(name, data))


def add_reading(member: Member, space: Space, name: str, reading: formats.Reading) -> Document:
    in_reach = Q(space=space) | Q(space__project=space.project_id, space__member=None) | _FOR_EVERYONE
    with _taking_turns(member, space):
        if twin := _twins(reading).filter(in_reach).first():
            return twin
        # Where a passage of it was forgotten, adding the file again brings that back.
        lacking = listed().filter(space=space, digest=reading.digest, source__text__contains=BLANK).first()
        if lacking and reading.digest and may_change(member, lacking):
            return _succeed(member, lacking, name, reading)
        return _store_reading(member, space, name, reading)


def replace(member: Member, document: Document, name: str, data: bytes) -> Document:
    name = file_name(name)
    reading = formats.read(name, data)
    # The old version must not go for one that gives nothing.
    if not reading.sections and not any(formats.recognise(reading.scan, reading.pages[:TRIED])):
        raise Refused(_("No text was found in the picture, so the old version stays."))
    with _taking_turns(member, document.space):
        document = get(member, document.pk)
        if _twins(reading).filter(pk=document.pk, name=name).exists():
            return document
        return _succeed(member, document, name, reading)


def _succeed(member: Member, document: Document, name: str, reading: formats.Reading) -> Document:
    new_id = uuid4()
    with journal.deleting(document.pk, successor=new_id):
        delete(member, document)
    return _store_reading(member, document.space, name, reading, document.version + 1, id=new_id)


def holding(sections: Sequence[Section]) -> QuerySet[Document]:
    """Those with just these contents, under any name."""
    return listed().filter(source__text=writing.text_of(sections), outline=writing.outline_of(sections))


def _twins(reading: formats.Reading) -> QuerySet[Document]:
    """What a picture says is not known yet."""
    whole = listed().exclude(source__text__contains=BLANK)
    return whole.filter(digest=reading.digest) if reading.pages else holding(reading.sections)


def file_name(name: str) -> str:
    return " ".join(checked(name, _("The name"), LONGEST_FILE_NAME).split())


@contextmanager
def _taking_turns(member: Member, space: Space) -> Iterator[None]:
    """Or a file that is sent twice at once would be added twice."""
    with member_scope(member):
        locks.documents_in(space.id)
        yield


def _free_name(space: Space, name: str) -> str:
    """A namesake is numbered, so that a citation names one document."""
    taken = set(Document.objects.filter(space=space).values_list("name", flat=True))
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _store_reading(
    member: Member, space: Space, name: str, reading: formats.Reading, version: int = 1, **fields: Any
) -> Document:
    document = store(member, space, name, reading.sections, version, **fields)
    Document.objects.filter(pk=document.pk).update(digest=reading.digest)
    scans.begin(document, reading)
    return get(member, document.pk)


def store(
    member: Member, space: Space, name: str, sections: Sequence[Section], version: int = 1, **fields: Any
) -> Document:
    """`fields` are the source's."""
    with space_scope(space):
        epochs.hold([space.id])
        source = Source.objects.create(space=space, kind=Source.Kind.DOCUMENT, text="", author=member, **fields)
        document = Document.objects.create(source=source, space=space, name=_free_name(space, name), version=version)
        audit.record("document.add", member, source.id, passages=writing.extend(document, sections), version=version)
    return document


def sections_of(document: Document) -> Iterator[Section]:
    return writing.sections_of(document.source.text, document.outline)


def blank_pages(document: Any) -> list[int]:
    """Of a listed document: those whose pictures gave nothing, and those without text before the last with some."""
    read = {page for _length, _heading, page in document.outline if page} | set(document.pages_left or ())
    return sorted({*document.blank_pages, *(set(range(1, max(read, default=0))) - read)})


def may_change(member: Member, document: Document) -> bool:
    return document.source.author_id in (member.id, None) or member.is_admin


def delete(member: Member, document: Document, *, spared: Collection[UUID] = ()) -> None:
    if not may_change(member, document):
        raise Refused(_("Only an admin, or the member who added “%(name)s”, can change it.") % {"name": document.name})
    with member_scope(member), journal.deleting(document.pk):
        forgetting.forget(forgetting.Target(sources=[document.pk], spared=spared), member)
        audit.record("document.delete", member, document.pk)
