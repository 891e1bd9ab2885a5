"""Finding the fact that "that's wrong, I never did" takes back."""

import re
from collections.abc import Iterator, Sequence

from memories.forming.values import Fact, Update
from memories.language.attributes import topic
from memories.language.cues import is_denial, is_hedged, is_question
from memories.language.rules import clauses
from memories.language.statements import Message, Quote
from memories.language.words import content_words, share_found

_DENYING = (
    "never ever said say didn true case wrong thing such even actually 从来 从 从没 从未 从来没 根本 说 说过"
    " 没说 这样 这么 那样 这种 话"
)
# 用过 and 住过 are single words to rjieba, and would match no 用 or 住.
_EVER = re.compile("从来?[就都]?[没未]有?|没有?|(?<=[^难])过(?!敏)")
_TELLS_THEM = re.compile(r"\byou(?:r|'re|'ve| (?:also|said|told|mentioned|are|have|were|\w+ed))\b|你", re.IGNORECASE)


def denying(message: Message) -> list[Quote]:
    """The clauses in which a member says that something was never so."""
    if not message.by_member or not is_denial(message.text):
        return []
    return [
        quote
        for quote in clauses(message, message.sentences)
        if is_denial(quote.text)
        and not (quote.is_borrowed or is_question(quote.text) or is_hedged(_unsaid(quote.text)))
    ]


def denied(quote: Quote, earlier: Sequence[Message], facts: Sequence[Fact]) -> Iterator[Update]:
    """`facts` are the speaker's own, and `earlier` the conversation so far. An unclear denial retracts nothing."""
    facts = [fact for fact in facts if fact.last_said < quote.moment]
    words = _EVER.sub(" ", quote.text)
    # A denial must say nothing that the fact does not: "I never used KeePass at work" denies only a part.
    facts = [fact for fact in facts if share_found(words, fact.sentence, besides=_DENYING) == 1]
    meant = [fact for fact in facts if _mentions(quote.text, fact)] or _just_mentioned(quote.message, earlier, facts)
    yield from (Update(fact, "denied", quote, is_sure=len(meant) == 1) for fact in meant)


def _just_mentioned(message: Message, earlier: Sequence[Message], facts: Sequence[Fact]) -> list[Fact]:
    for before in reversed(earlier[-2:]):
        if before.by_member:
            return [fact for fact in facts if before.id in fact.quotes and before.speaker == message.speaker]
        if meant := [fact for fact in facts if _mentions(before.text, fact)]:
            return meant
        # The reply brought up something of its own, and that is what is being denied.
        if _TELLS_THEM.search(before.text):
            break
    return []


def _mentions(text: str, fact: Fact) -> bool:
    thing = topic(fact.attribute, fact.value)
    return bool(content_words(thing)) and share_found(thing, text) == 1


def _unsaid(clause: str) -> str:
    return re.sub(r"\bsaid\b", "", clause)
