from uuid import UUID

from ninja import Field, Router, Schema

from accounts import projects
from accounts.api import ApiRequest
from chat import why
from memories.api import Evidence
from memories.models import Record
from memories.recall import Verdict
from personas.built_in import EVERYDAY


class WhyQuery(Schema):
    project_id: UUID | None = None
    persona_id: UUID = EVERYDAY
    query: str
    answers: bool = Field(False, description="Have the model answer too, with memory and without.")


class Mention(Schema):
    memory_id: UUID | None
    message_id: UUID | None
    obstacle: str = Field(description="Why recall cannot find it, or empty.")


class Candidate(Schema):
    id: UUID
    kind: str
    text: str
    chance: float
    meaning: float
    words: float
    shown: bool


class Judgement(Schema):
    """Chances, each of which means yes from one half."""

    need: float
    related: float
    cover: float


class PromptTurn(Schema):
    role: str
    text: str


class Why(Schema):
    stored: int
    awaiting_vectors: int
    mentions: list[Mention]
    candidates: list[Candidate]
    judgement: Judgement | None
    verdict: Verdict
    items: list[Evidence]
    prompt: list[PromptTurn]
    answer_with_memory: str | None
    answer_without_memory: str | None


router = Router(tags=["recall"])


@router.post("/recall/why", summary="See each step of recall for a question, and the prompt", response=Why)
def explain_recall(request: ApiRequest, body: WhyQuery) -> dict[str, object]:
    trial = why.Trial(request.auth, projects.get(request.auth, body.project_id), body.persona_id, body.query)
    steps = why.steps(trial)
    ranking, recalled = steps.explanation.ranking, steps.prompt.recalled
    return {
        "stored": steps.stored,
        "awaiting_vectors": steps.indexing.total - steps.indexing.done if steps.indexing else 0,
        "mentions": [
            {"memory_id": None, "message_id": None, "obstacle": each.obstacle}
            | {"memory_id" if isinstance(each.row, Record) else "message_id": each.row.id}
            for each in steps.mentions
        ],
        "candidates": steps.candidates,
        "judgement": ranking and ranking.judgement,
        "verdict": recalled.verdict,
        "items": recalled.items,
        "prompt": steps.prompt.turns,
        "answer_with_memory": why.answer(trial, with_memory=True) if body.answers else None,
        "answer_without_memory": why.answer(trial, with_memory=False) if body.answers else None,
    }
