"""Reads exam files. A world is one history, and questions about it."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from accounts.errors import Refused

BUNDLED = sorted(Path(__file__).with_name("worlds").glob("*.json"))
Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Message(Part):
    id: str
    session: str
    time: Time
    role: Literal["user", "assistant"]
    name: str | None = None
    text: str = Field(min_length=1)


class Question(Part):
    text: str = Field(min_length=1)
    kind: str
    time: Time
    evidence: list[str] = []
    stale: list[str] = []
    answer: str | None = None
    # Other wordings of the answer.
    also: list[str] = []

    @property
    def answers(self) -> list[str]:
        return [self.answer, *self.also] if self.answer and self.kind != "unknown" else []


class Persona(Part):
    name: str
    identity: str


class World(Part):
    id: str
    persona: Persona | None = None
    messages: list[Message]
    questions: list[Question]

    @model_validator(mode="after")
    def _cites_its_own_messages(self) -> Self:
        cited = {each for question in self.questions for each in (*question.evidence, *question.stale)}
        if missing := cited - {message.id for message in self.messages}:
            raise ValueError(f"a question cites {min(missing)}, which is no message's id")
        return self


def read(paths: Sequence[Path]) -> list[World]:
    return [world for path in paths for world in _worlds(path)]


def _worlds(path: Path) -> Iterator[World]:
    """One JSON object after another, each on a line or spread over many."""
    number = 1
    try:
        text = path.read_text(encoding="utf-8-sig").strip()
        while text or number == 1:
            world, end = json.JSONDecoder().raw_decode(text)
            yield World.model_validate(world)
            text, number = text[end:].lstrip(), number + 1
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the whole"
        raise Refused(f"{path}, world {number}, {place}: {first['msg']}.") from None
    except ValueError as error:
        raise Refused(f"{path}, world {number}, is not JSON in UTF-8: {error}.") from None
