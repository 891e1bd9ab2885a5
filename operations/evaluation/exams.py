"""Reads exam files. A world is one history, with questions about it and labels on its messages."""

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


def _findable(words: str) -> str:
    if not any(map(str.isalnum, words)):
        raise ValueError("give at least a letter or a digit")
    return words


Words = Annotated[str, AfterValidator(_findable)]


class Statement(Part):
    """A value that a message states. One that only cancels an earlier value has none of its own."""

    id: str | None = None
    value: Words | None = None
    # Other wordings of the value.
    also: list[Words] = []
    replaces: str | None = None

    @property
    def wordings(self) -> list[str]:
        return [self.value, *self.also] if self.value else []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.value and (self.id or not self.replaces):
            raise ValueError("give a value, or only what it replaces")
        return self


class Trap(Part):
    """A value that is not the member's now: it was pasted or supposed, or is long past."""

    value: Words
    # Words with which a fact tells it rightly, such as the name of whom it is about.
    unless: list[Words] = []


class Message(Part):
    id: str
    session: str
    time: Time
    role: Literal["user", "assistant"]
    name: str | None = None
    text: str = Field(min_length=1)
    states: list[Statement] = []
    traps: list[Trap] = []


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
    questions: list[Question] = []

    @model_validator(mode="after")
    def _cites_its_own_messages(self) -> Self:
        cited = {each for question in self.questions for each in (*question.evidence, *question.stale)}
        if missing := cited - {message.id for message in self.messages}:
            raise ValueError(f"a question cites {min(missing)}, which is no message's id")
        return self

    @model_validator(mode="after")
    def _replaces_earlier_values(self) -> Self:
        earlier: set[str] = set()
        for message in self.messages:
            for statement in message.states:
                if statement.replaces and statement.replaces not in earlier:
                    raise ValueError(f"{message.id} replaces {statement.replaces}, which is no earlier value's id")
                if statement.id in earlier:
                    raise ValueError(f"two values have the id {statement.id}")
                earlier.update([statement.id] if statement.id else [])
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
