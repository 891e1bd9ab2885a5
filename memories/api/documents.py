from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from accounts import projects
from accounts.api import ApiRequest, Paging
from accounts.scope import member_scope
from memories.documents import library
from memories.models import Record
from memories.models.documents import Document
from memories.views.documents import contents


class NewDocument(Schema):
    project_id: UUID | None = None
    shared: bool = False


class DocumentOut(Schema):
    id: UUID = Field(validation_alias="pk")
    project_id: UUID = Field(validation_alias="space.project_id")
    name: str
    shared: bool
    version: int
    passages: int
    time: datetime = Field(validation_alias="added_at")
    pages_to_read: int = Field(description="Pictures whose text is still being recognised.")
    pages_without_text: list[int]

    @staticmethod
    def resolve_pages_to_read(document: Any) -> int:
        return len(document.pages_left or ())

    @staticmethod
    def resolve_pages_without_text(document: Document) -> list[int]:
        return library.blank_pages(document)

    @staticmethod
    def resolve_shared(document: Document) -> bool:
        return document.space.member_id is None


class DocumentFilter(Paging):
    project_id: UUID | None = None


class DocumentPage(Schema):
    items: list[DocumentOut]
    count: int


class Passage(Schema):
    id: UUID
    text: str
    citation: str = Field(validation_alias="cue")


class PassagePage(Schema):
    items: list[Passage]
    count: int


router = Router(tags=["documents"])


@router.post("/documents", summary="Add a document", response=DocumentOut)
def add_document(request: ApiRequest, file: File[UploadedFile], fields: Form[NewDocument]) -> Document:
    """It replaces nothing. If the same is there already, or is shared with the project, that one is returned."""
    project = projects.get(request.auth, fields.project_id)
    return library.add(request.auth, project, file.name or "", contents(file), shared=fields.shared)


@router.get("/documents", summary="List the documents that a project uses", response=DocumentPage)
def list_documents(request: ApiRequest, query: Query[DocumentFilter]) -> dict[str, object]:
    project = projects.get(request.auth, query.project_id)
    with member_scope(request.auth):
        return query.page(library.used_in(project))


@router.get("/documents/{uuid:document_id}", summary="Read about a document", response=DocumentOut)
def get_document(request: ApiRequest, document_id: UUID) -> Document:
    return library.get(request.auth, document_id)


@router.get("/documents/{uuid:document_id}/passages", summary="List a document's passages", response=PassagePage)
def list_passages(request: ApiRequest, document_id: UUID, query: Query[Paging]) -> dict[str, object]:
    with member_scope(request.auth):
        return query.page(Record.objects.filter(source_id=library.get(request.auth, document_id).pk).order_by("start"))


@router.post("/documents/{uuid:document_id}/versions", summary="Replace a document", response=DocumentOut)
def replace_document(request: ApiRequest, document_id: UUID, file: File[UploadedFile]) -> Document:
    """The new version has a new id."""
    return library.replace(request.auth, library.get(request.auth, document_id), file.name or "", contents(file))


@router.delete("/documents/{uuid:document_id}", summary="Delete a document", response={204: None})
def delete_document(request: ApiRequest, document_id: UUID) -> Status[None]:
    library.delete(request.auth, library.get(request.auth, document_id))
    return Status(204, None)
