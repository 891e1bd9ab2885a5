"""How each claim stands to its nearest facts. A trusted model says; otherwise likeness gives a reason to ask."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.decisions import same_slot, same_statement
from memories.forming.scene import Cast
from memories.forming.values import Opinion
from memories.language import cues
from memories.language.attributes import holds_one_value
from memories.language.secrets import holds_secret
from memories.language.specifics import unsupported
from memories.language.statements import Claim, Message, Quote, Statement

NEAREST = 5
CLAIMS_A_CALL = 6
# A cosine. Above it, the nearest fact is more often than not the one that has changed.
ALIKE = 0.6
LONGEST_HUNCH = 240


@dataclass(frozen=True)
class Near:
    fact: Statement
    cosine: float


Nearest = Callable[[Statement, Message, Sequence[Statement]], Sequence[Near]]


@dataclass(frozen=True)
class Question:
    subject: str
    sentence: str
    known: Sequence[str]
    words: str = ""


class Verdict(BaseModel):
    relation: Literal["new", "merge", "conflict"]
    known: int


class Verdicts(BaseModel):
    verdicts: list[Verdict] = Field(min_length=1, max_length=CLAIMS_A_CALL)


def consolidate(
    model: Model, claims: Sequence[Claim], nearest: Nearest, cast: Cast
) -> list[tuple[Claim, Opinion | None]]:
    """In the order that they were said, since a later one may replace an earlier."""
    claims = sorted(claims, key=lambda claim: claim.quote.moment)
    opinions: dict[Claim, Opinion | None] = dict.fromkeys(claims)
    unwritten, asked = [each for each in claims if not (each.by_rule or each.review)], []
    for claim in (each for each in claims if each.lasting):
        message = claim.quote.message
        earlier = [each for each in unwritten if each.quote.message.position < message.position]
        near = nearest(claim, message, earlier)[:NEAREST]
        if not near or any(same_statement(claim, each.fact) for each in near):
            continue
        if model.is_trusted:
            asked.append((claim, [each.fact for each in near]))
        elif alike := next((each.fact for each in near if _may_replace(claim, each, cast)), None):
            opinions[claim] = Opinion("alike", alike.id)
    questions = [Question(c.subject, c.sentence, [_told(f) for f in facts], c.quote.text) for c, facts in asked]
    for (claim, facts), verdict in zip(asked, judge(model, questions), strict=True):
        fact = facts[verdict.known - 1] if verdict.relation != "new" else None
        opinions[claim] = Opinion(
            verdict.relation, fact.id if fact else None, not fact or cast.same(claim.subject, fact.subject)
        )
    return list(opinions.items())


def judge(model: Model, questions: Sequence[Question]) -> Iterator[Verdict]:
    """One for each question. A verdict that is left out, or names no fact, is no licence to replace anything."""
    for start in range(0, len(questions), CLAIMS_A_CALL):
        batch = questions[start : start + CLAIMS_A_CALL]
        given = model.ask("consolidate", Verdicts, 40 * len(batch) + 20, most=len(batch), questions=batch).verdicts
        for place, question in enumerate(batch):
            is_whole = place < len(given) and 1 <= given[place].known <= len(question.known)
            yield given[place] if is_whole else Verdict(relation="new", known=0)


def hunches(
    messages: Sequence[Message], claims: Sequence[Claim], nearest: Nearest
) -> list[tuple[Claim, Opinion | None]]:
    """Sentences that gave no fact, and bring news close to a known one. Each is put to the member, in their words."""
    found: list[tuple[Claim, Opinion | None]] = []
    for message in (each for each in messages if each.by_member):
        taken = [(c.quote.start, c.quote.end) for c in claims if c.quote.message is message]
        for quote in (Quote(message, *span) for span in message.sentences):
            text = quote.text
            if len(text) > LONGEST_HUNCH or quote.is_borrowed or quote.overlaps(*taken) or not _states(text):
                continue
            for near in nearest(Statement(subject="", sentence=text), message, ())[:1]:
                is_news = cues.is_change(text) or cues.is_ending(text) or unsupported(text, _told(near.fact))
                if near.cosine >= ALIKE and is_news:
                    about = {name: getattr(near.fact, name) for name in ("subject", "attribute", "category")}
                    found.append(
                        (Claim(quote=quote, sentence=text, review="conflict", **about), Opinion("alike", near.fact.id))
                    )
    return found


def _states(text: str) -> bool:
    return not (cues.is_question(text) or cues.is_request(text) or cues.is_hedged(text) or holds_secret(text))


def _may_replace(claim: Claim, near: Near, cast: Cast) -> bool:
    if cues.is_addition(claim.quote.text) or not cast.same(claim.subject, near.fact.subject):
        return False
    if holds_one_value(claim.attribute) is False or claim.category == "promise":
        return near.cosine >= ALIKE and cues.is_ending(claim.sentence)
    # Two rules' attributes are exact, so "my bike code" says nothing of "my door code".
    return same_slot(claim, near.fact) or (near.cosine >= ALIKE and not (claim.by_rule and near.fact.by_rule))


def _told(fact: Statement) -> str:
    return fact.sentence if fact.subject in fact.sentence else f"{fact.subject}: {fact.sentence}"
