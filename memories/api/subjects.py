"""People, pets, places and projects."""

from datetime import datetime
from uuid import UUID

from ninja import Field, Router, Schema

from accounts import projects, spaces
from accounts.api import ApiRequest
from memories import actions
from memories.ledger import subjects
from memories.ledger.subjects import Directory, Subject


class SubjectOut(Schema):
    id: UUID
    name: str
    aliases: list[str] = Field(description='Other names, and what it is to others: "hubby", "Sarah\'s husband".')


class Subjects(Schema):
    items: list[SubjectOut]


class SubjectFact(Schema):
    id: UUID
    text: str
    category: str
    time: datetime = Field(validation_alias="said_at")


class SubjectWithFacts(SubjectOut):
    facts: list[SubjectFact]


router = Router(tags=["subjects"])


@router.get("/subjects", summary="List the people and things that facts are about", response=Subjects)
def list_subjects(request: ApiRequest, project_id: UUID | None = None) -> dict[str, object]:
    member = request.auth
    with spaces.reach(member, spaces.own_space(member, projects.get(member, project_id))).scope():
        return {"items": subjects.everyone().current}


@router.get("/subjects/{uuid:subject_id}", summary="Read a subject's current facts", response=SubjectWithFacts)
def get_subject(request: ApiRequest, subject_id: UUID, project_id: UUID | None = None) -> dict[str, object]:
    """Its id also leads to it after it is renamed or merged."""
    with actions.subjects.reach_for(request.auth, subject_id, projects.get(request.auth, project_id)).scope():
        return described(*subjects.get(subject_id))


def described(directory: Directory, subject: Subject) -> dict[str, object]:
    return {
        "id": subject.id,
        "name": subject.name,
        "aliases": subject.aliases,
        "facts": subjects.current_facts(directory, subject),
    }
