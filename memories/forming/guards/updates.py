"""Checks what the model says has happened to a known fact."""

from collections import Counter
from collections.abc import Sequence

from memories.forming.attributes import topic
from memories.forming.guards import quotes
from memories.forming.proposals import ProposedUpdate
from memories.forming.values import Fact, Message, Quote, Update
from memories.language import cues
from memories.language.words import content_words, share_found


def confirmed(
    proposals: Sequence[ProposedUpdate], known: Sequence[Fact], messages: Sequence[Message], tally: Counter[str]
) -> list[Update]:
    updates = []
    for proposal in proposals:
        quote = next(
            (q for q in quotes.find(proposal.quote, messages) if q.message.by_member and not q.is_borrowed), None
        )
        if (
            quote
            and 1 <= proposal.fact <= len(known)
            and (update := _update(proposal, known[proposal.fact - 1], quote))
        ):
            updates.append(update)
        else:
            tally["updates.dropped"] += 1
    return updates


def _update(proposal: ProposedUpdate, fact: Fact, quote: Quote) -> Update | None:
    thing = topic(fact.attribute, fact.value) or fact.sentence
    clause = quotes.clause_about(thing, quote)
    named = share_found(thing, clause) if content_words(thing) else 0
    later = fact.last_said < quote.moment
    if cues.is_question(clause) or cues.is_hedged(clause):
        return None
    if proposal.change == "repeated":
        agrees = cues.is_negative(clause) == cues.is_negative(fact.sentence)
        alike = share_found(fact.sentence, clause, besides=fact.subject) > 0.5
        return Update(fact, "repeated", quote) if named == 1 and agrees and alike else None
    if proposal.change == "denied":
        # The rules have already retracted whatever code can confirm. The rest is for a person to judge.
        return Update(fact, "disputed", quote) if later and cues.is_negative(quote.sentence) else None
    if not (fact.open_promise and later and named > 0) or cues.is_commitment(clause):
        return None
    gives_up = cues.is_negative(quote.sentence) or cues.is_ending(quote.sentence)
    return Update(fact, proposal.change, quote) if gives_up == (proposal.change == "dropped") else None
