from uuid import UUID

from django.http import HttpResponse
from ninja import File, Router, Schema, Status, UploadedFile

from accounts.api import ApiRequest
from personas import editing, files, roster
from personas.models import Persona
from personas.sheet import Sheet


class PersonaOut(Schema):
    id: UUID
    built_in: bool
    shared: bool
    sheet: Sheet


router = Router(tags=["personas"])


@router.get("/personas", summary="List the personas that you can talk to", response=list[PersonaOut])
def list_personas(request: ApiRequest) -> list[PersonaOut]:
    return [_out(persona) for persona in roster.of(request.auth)]


@router.post("/personas", summary="Create a persona", response=PersonaOut)
def create_persona(request: ApiRequest, body: Sheet, shared: bool = False) -> PersonaOut:
    return _out(editing.save(request.auth, body.onto(Persona()), shared=shared))


@router.post("/personas/import", summary="Create a persona from a character card or YAML", response=PersonaOut)
def import_persona(request: ApiRequest, file: File[UploadedFile], shared: bool = False) -> PersonaOut:
    return _out(editing.save(request.auth, files.read(file.read(files.LARGEST_FILE + 1)), shared=shared))


@router.put("/personas/{uuid:persona_id}", summary="Replace one of your personas", response=PersonaOut)
def replace_persona(request: ApiRequest, persona_id: UUID, body: Sheet, shared: bool = False) -> PersonaOut:
    persona = editing.own(request.auth, roster.get(request.auth, persona_id))
    return _out(editing.save(request.auth, body.onto(persona), shared=shared))


@router.get("/personas/{uuid:persona_id}/export", summary="Download a persona as YAML")
def export_persona(request: ApiRequest, persona_id: UUID) -> HttpResponse:
    return files.download(roster.get(request.auth, persona_id))


@router.delete("/personas/{uuid:persona_id}", summary="Delete one of your personas", response={204: None})
def delete_persona(request: ApiRequest, persona_id: UUID) -> Status[None]:
    editing.delete(request.auth, roster.get(request.auth, persona_id))
    return Status(204, None)


def _out(persona: Persona) -> PersonaOut:
    return PersonaOut(id=persona.id, built_in=persona.is_built_in, shared=persona.is_shared, sheet=Sheet.read(persona))
