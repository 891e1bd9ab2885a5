"""What a claim does to the ledger. Nothing here deletes, and likeness alone retires nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from memories.forming.values import Fact, Opinion
from memories.language.attributes import attribute_key, rules_out, same_value, subject_key, topic
from memories.language.cues import is_addition, is_change
from memories.language.specifics import unsupported
from memories.language.statements import Claim, Quote, Statement
from memories.language.words import share_found


@dataclass(frozen=True)
class Decision:
    # The claim replaces the facts, was replaced by them, or stands beside them until the member says.
    action: Literal["supersede", "precede", "ask"]
    facts: Sequence[Fact]


def decide(claim: Claim, opinion: Opinion | None, facts: Sequence[Fact], *, is_trusted: bool) -> Decision | None:
    """`facts` are the ledger's as it stands now. Only where a model `is_trusted` to overrule them do rules replace."""
    current = [fact for fact in facts if fact.status == "active" and claim.lasting]
    named = [fact for fact in current if opinion and opinion.relation != "merge" and fact.id == opinion.fact_id]
    rivals = named or sorted((f for f in current if _is_rival(claim, f)), key=lambda f: f.last_said, reverse=True)
    if not rivals:
        return None
    is_sure = bool(named) and opinion.relation == "conflict" and opinion.same_subject if opinion else claim.by_rule
    if not (is_trusted and is_sure) or claim.review:
        return Decision("ask", rivals)
    if rivals[0].last_said > claim.quote.moment:
        return Decision("ask" if claim.category == "prohibition" else "precede", rivals[:1])
    return Decision("supersede" if all(may_overrule(claim.quote, fact) for fact in rivals) else "ask", rivals)


def may_overrule(quote: Quote, fact: Fact) -> bool:
    """Talk lifts no prohibition, and never overrules what a person wrote or settled, or what another member said."""
    is_anothers = bool(fact.author_ids) and quote.message.author_id not in fact.author_ids
    return not (
        fact.category == "prohibition" or fact.pinned or fact.by_person or is_settled(fact, quote) or is_anothers
    )


def is_settled(fact: Fact, quote: Quote) -> bool:
    return fact.touched_at is not None and fact.touched_at > quote.message.stored_at


def read_before(claim: Claim, facts: Sequence[Fact]) -> Fact | None:
    """Of the facts that the claim's own words have already given, the one that it is, perhaps filed otherwise."""
    for fact in sorted(facts, key=lambda fact: (not same_statement(claim, fact), fact.status != "active")):
        old, new = topic(fact.attribute, fact.value), topic(claim.attribute, claim.value)
        is_same_thing = share_found(old, f"{new} {claim.sentence}") == 1 or share_found(new, fact.sentence) == 1
        is_final = fact.status == "retracted" or fact.by_person or fact.touched_at is not None
        if is_final or (is_same_thing and (fact.by_rule or same_subject(claim, fact))):
            return fact
    return None


def repeated(claim: Claim, opinion: Opinion | None, facts: Sequence[Fact]) -> Fact | None:
    """The fact that says the same as the claim. Going back to an earlier value is no repeat."""
    overtaken = any(f.status == "active" and _is_rival(claim, f) and f.last_said > claim.quote.moment for f in facts)
    for fact in sorted(facts, key=lambda fact: fact.status != "active"):
        is_merged = opinion == Opinion("merge", fact.id) and _adds_nothing(claim, fact)
        stands = (
            fact.status == "active"
            or (fact.status == "quarantined" and claim.review)
            or (fact.status == "superseded" and overtaken)
            or (fact.status == "retracted" and fact.last_said > claim.quote.moment)
        )
        if stands and (is_merged or (same_statement(claim, fact) and claim.occasion in (None, fact.occasion))):
            return fact
    return None


def same_subject(one: Statement, other: Statement) -> bool:
    return subject_key(one.subject) == subject_key(other.subject)


def same_slot(one: Statement, other: Statement) -> bool:
    return attribute_key(one.attribute) == attribute_key(other.attribute) and same_subject(one, other)


def same_statement(claim: Claim, fact: Statement) -> bool:
    worded_alike = claim.sentence.casefold().rstrip(".。") == fact.sentence.casefold().rstrip(".。")
    alike = same_slot(claim, fact) and bool(claim.value) and same_value(claim.value, fact.value)
    return (alike or (worded_alike and same_subject(claim, fact))) and (fact.lasting or not claim.lasting)


def _adds_nothing(claim: Claim, fact: Fact) -> bool:
    """A wrong merge would lose the claim. And a source must bear its fact out alone, since others may be deleted."""
    return (
        share_found(claim.value, fact.sentence) == 1
        and not unsupported(claim.sentence, f"{fact.subject} {fact.sentence}")
        and not unsupported(fact.sentence, f"{claim.subject} {claim.sentence}")
    )


def _is_rival(claim: Claim, fact: Fact) -> bool:
    """Whether their form alone shows that the two do not both hold."""
    if not (fact.lasting and claim.value and same_slot(claim, fact)) or is_addition(claim.quote.text):
        return False
    stated = claim.one_value or is_change(claim.quote.text)
    # Things that happen do not rule each other out, unless the speaker says that one has changed.
    if claim.category == "promise" or (claim.category == "event" and not stated):
        return False
    is_rescheduled = claim.one_value and claim.occasion not in (None, fact.occasion)
    return is_rescheduled or rules_out(claim.attribute, claim.value, fact.value, one_value=stated)
