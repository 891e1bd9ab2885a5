"""What the model proposes. None of it is believed until it has passed the guards."""

from typing import Annotated

from pydantic import BaseModel, Field, WithJsonSchema

from memories.forming.values import Change
from memories.language.statements import Category

MOST_FACTS = 60


class ProposedFact(BaseModel):
    # The quote comes first, so that the rest is written with it in view.
    quote: str = Field(max_length=200)
    subject: str = Field(max_length=60)
    called: str = Field(default="", max_length=30)
    attribute: str = Field(max_length=60)
    value: str = Field(max_length=120)
    when: str = Field(default="", max_length=60)
    sentence: str = Field(max_length=240)
    category: Category
    lasting: bool = True


class ProposedUpdate(BaseModel):
    fact: int
    change: Change
    quote: str = Field(max_length=200)


class Proposals(BaseModel):
    facts: list[ProposedFact] = Field(max_length=MOST_FACTS)
    updates: list[ProposedUpdate] = Field(default=[], max_length=12)


class NewFacts(Proposals):
    """Where nothing is known. A weak model would update a fact all the same."""

    updates: Annotated[
        list[ProposedUpdate], WithJsonSchema({"type": "array", "items": {"type": "integer"}, "maxItems": 0})
    ] = []
