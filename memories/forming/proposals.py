"""What the model proposes. None of it is believed until it has passed the guards."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from memories.forming.values import Category


class ProposedFact(BaseModel):
    # The quote comes first, so that the rest is written with it in view.
    quote: str = Field(max_length=200)
    subject: str = Field(max_length=60)
    attribute: str = Field(max_length=60)
    value: str = Field(max_length=120)
    sentence: str = Field(max_length=240)
    category: Category
    tags: list[Annotated[str, Field(max_length=24)]] = Field(default=[], max_length=3)
    importance: Literal[1, 2, 3, 4, 5] = 3
    lasting: bool = True
    self_view: bool = False


class ProposedUpdate(BaseModel):
    fact: int
    change: Literal["repeated", "denied", "kept", "dropped"]
    quote: str = Field(max_length=200)


class Proposals(BaseModel):
    facts: list[ProposedFact] = Field(max_length=20)
    updates: list[ProposedUpdate] = Field(default=[], max_length=6)
