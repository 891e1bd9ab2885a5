"""Signs that a claim twists words that were really said. Code cannot be sure of these, so a person looks."""

import re

from memories.forming.attributes import has_ended, topic
from memories.forming.guards import quotes
from memories.forming.rules.chinese import KIN as CHINESE_KIN
from memories.forming.rules.english_parts import KIN as ENGLISH_KIN
from memories.forming.values import Claim
from memories.language import cues
from memories.language.names import names
from memories.language.specifics import unsupported
from memories.language.words import content_words, share_found

_OF_ANOTHER = re.compile(
    rf"(?:he|she|they|his|her|my (?:{ENGLISH_KIN}))\b|[他她]|我(?:的|家)?(?:{CHINESE_KIN})", re.IGNORECASE
)
_OF_ONESELF = re.compile(rf"i\b|我(?![的家们]|{CHINESE_KIN})", re.IGNORECASE)


def is_doubtful(claim: Claim, clause: str) -> bool:
    return (
        share_found(topic(claim.attribute, claim.value), quotes.said_around(claim.quote)) < 0.75
        or bool(unsupported(claim.attribute.lower(), quotes.said_around(claim.quote)))
        or _turns_it_round(claim, clause)
        or cues.is_hedged(claim.quote.sentence.partition(clause)[0] + clause)
        or cues.is_question(clause)
        or (only_asks(clause) and not cues.is_possessive(clause))
        or _is_anothers(claim, clause)
        or cues.is_order_to_model(claim.sentence)
    )


def only_asks(clause: str) -> bool:
    return (cues.is_question(clause) or cues.is_request(clause)) and not cues.is_standing(clause)


def _turns_it_round(claim: Claim, clause: str) -> bool:
    """Whether a "not" was lost or added between the words and the fact."""
    words = f"{clause}. {claim.quote.text}"
    if has_ended(claim.value):
        return not (cues.is_negative(words) or cues.is_ending(words))
    if cues.is_negative(claim.sentence):
        return not cues.is_negative(words)
    return cues.is_negative(clause) or cues.is_negative(claim.value)


def _is_anothers(claim: Claim, clause: str) -> bool:
    if claim.subject != claim.quote.message.speaker:
        relative = claim.subject.removeprefix(claim.quote.message.speaker)
        return bool(_OF_ONESELF.match(clause)) and share_found(relative, clause) == 0
    if any(clause.startswith(name) and name not in claim.sentence for name in names(clause)):
        return True
    # "My sister is vegan" is a fact about the speaker only if it is told as one about their sister.
    other = _OF_ANOTHER.match(clause)
    return other is not None and (not content_words(other[0]) or share_found(other[0], claim.sentence) < 1)
