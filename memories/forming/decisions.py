"""What a claim does to the ledger. Nothing here deletes, and likeness alone retires nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from memories.forming.attributes import attribute_key, rules_out, same_value, subject_key, topic
from memories.forming.values import Claim, Fact, Opinion, Quote
from memories.language.cues import is_addition, is_change, is_negative
from memories.language.specifics import unsupported
from memories.language.words import share_found


@dataclass(frozen=True)
class Decision:
    # The claim is new, repeats the facts, replaces them, was replaced by them, or stands beside them for review.
    action: Literal["add", "repeat", "supersede", "precede", "flag"]
    facts: Sequence[Fact] = ()


def decide(claim: Claim, opinion: Opinion | None, facts: Sequence[Fact]) -> Decision:
    """`facts` are the ledger's, in every status, as it stands now."""
    named = next(
        (f for f in facts if opinion and opinion.fact and f.id == opinion.fact.id and f.status == "active"), None
    )
    if same := repeated(claim, facts):
        return Decision("repeat", [same])
    if claim.review or not claim.lasting:
        return Decision("add")
    if opinion and opinion.relation == "merge" and named and _adds_nothing(claim, named):
        return Decision("repeat", [named])
    rivals = sorted((fact for fact in facts if _is_rival(claim, fact)), key=lambda fact: fact.last_said, reverse=True)
    if not rivals:
        return Decision("flag", [named]) if opinion and opinion.relation == "conflict" and named else Decision("add")
    if opinion and opinion.relation != "conflict":
        return Decision("flag", rivals)
    if rivals[0].last_said > claim.quote.moment:
        return Decision("precede", rivals[:1])
    return Decision("supersede" if all(may_overrule(claim.quote, fact) for fact in rivals) else "flag", rivals)


def may_overrule(quote: Quote, fact: Fact) -> bool:
    """Talk never overrules what a person wrote down, or what another member said."""
    return not fact.by_person and (not fact.author_ids or quote.message.author_id in fact.author_ids)


def repeated(claim: Claim, facts: Sequence[Fact]) -> Fact | None:
    for fact in sorted(facts, key=lambda fact: fact.status != "active"):
        if claim.quote.message.id in fact.source_ids and _same_reading(claim, fact):
            return fact
    same = [fact for fact in facts if _same_statement(claim, fact)]
    overtaken = any(_is_rival(claim, fact) and fact.last_said > claim.quote.moment for fact in facts)
    for fact in sorted(same, key=lambda fact: fact.status != "active"):
        if (
            fact.status == "active"
            or (fact.status == "quarantined" and claim.review)
            or (fact.status == "superseded" and overtaken)
            or (fact.status == "retracted" and fact.last_said > claim.quote.moment)
        ):
            return fact
    return None


def could_matter(claim: Claim, fact: Fact) -> bool:
    """Whether the model's opinion of the two could change anything."""
    return fact.status == "active" and (
        same_slot(claim, fact) or share_found(claim.sentence, fact.sentence, besides=claim.subject) >= 0.3
    )


def same_slot(claim: Claim, fact: Fact) -> bool:
    return _same_subject(claim, fact) and attribute_key(claim.attribute) == attribute_key(fact.attribute)


def _same_subject(claim: Claim, fact: Fact) -> bool:
    return subject_key(claim.subject) == subject_key(fact.subject)


def _same_statement(claim: Claim, fact: Fact) -> bool:
    alike = same_value(claim.value, fact.value) and same_slot(claim, fact)
    worded_alike = _same_subject(claim, fact) and claim.sentence.casefold() == fact.sentence.casefold().rstrip(".。")
    return (alike or worded_alike) and claim.occasion in (None, fact.occasion) and (fact.lasting or not claim.lasting)


def _same_reading(claim: Claim, fact: Fact) -> bool:
    """Whether a fact from the claim's own message is the claim already, perhaps under another attribute."""
    if fact.by_person and not fact.value:
        return share_found(claim.quote.text, fact.sentence) == 1
    if same_slot(claim, fact):
        return same_value(claim.value, fact.value)
    new, old = topic(claim.attribute, claim.value), topic(fact.attribute, fact.value)
    says_no_more = share_found(old, new) == share_found(new, fact.sentence) == 1
    return says_no_more and share_found(fact.sentence, claim.quote.text, besides=fact.subject) >= 0.75


def _adds_nothing(claim: Claim, fact: Fact) -> bool:
    return (
        _same_subject(claim, fact)
        and fact.lasting
        and is_negative(claim.sentence) == is_negative(fact.sentence)
        and share_found(topic(claim.attribute, claim.value), fact.sentence) == 1
        and not unsupported(claim.sentence, f"{fact.subject} {fact.sentence}")
        # A source must bear the fact out alone, since the others may be deleted.
        and not unsupported(fact.sentence, f"{claim.subject} {claim.sentence}")
    )


def _is_rival(claim: Claim, fact: Fact) -> bool:
    """Whether code can confirm that the two do not both hold."""
    if fact.status != "active" or not fact.lasting or not same_slot(claim, fact):
        return False
    stated = claim.one_value or (is_change(claim.quote.sentence) and not is_addition(claim.quote.sentence))
    # Things that happen do not rule each other out, unless the speaker says that one has changed.
    if claim.category == "promise" or (claim.category == "event" and not stated):
        return False
    is_rescheduled = claim.one_value and claim.occasion not in (None, fact.occasion)
    return is_rescheduled or rules_out(claim.attribute, claim.value, fact.value, one_value=stated)
