"""Asks how each claim stands to its nearest facts: new, merge or conflict. `decisions` has the last word."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.decisions import could_matter, repeated
from memories.forming.values import Claim, Fact, Opinion

NEAREST = 5
CLAIMS_A_CALL = 6


class Verdict(BaseModel):
    relation: Literal["new", "merge", "conflict"]
    known: int


class Verdicts(BaseModel):
    verdicts: list[Verdict] = Field(min_length=1, max_length=CLAIMS_A_CALL)


def consolidate(
    model: Model, claims: Sequence[Claim], nearest: Callable[[Claim], Sequence[Fact]]
) -> list[tuple[Claim, Opinion | None]]:
    """A claim has no opinion if there was nothing to ask."""
    opinions: dict[Claim, Opinion | None] = dict.fromkeys(claims)
    pairs = []
    for claim in opinions:
        # What awaits review, or is for one task, can replace nothing.
        if claim.lasting and not (claim.review or model.engine.is_starter or repeated(claim, facts := nearest(claim))):
            pairs.append((claim, [fact for fact in facts if could_matter(claim, fact)][:NEAREST]))
    pairs = [pair for pair in pairs if pair[1]]
    # A verdict that is left out is no licence to replace anything.
    opinions |= {claim: Opinion("new") for claim, _ in pairs}
    for start in range(0, len(pairs), CLAIMS_A_CALL):
        batch = pairs[start : start + CLAIMS_A_CALL]
        verdicts = model.ask("consolidate", Verdicts, 40 * len(batch) + 20, most=len(batch), pairs=batch).verdicts
        for (claim, facts), verdict in zip(batch, verdicts, strict=False):
            named = verdict.relation != "new" and 1 <= verdict.known <= len(facts)
            opinions[claim] = Opinion(verdict.relation, facts[verdict.known - 1]) if named else Opinion("new")
    return list(opinions.items())
