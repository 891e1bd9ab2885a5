"""Marks a reply by its words. No model judges, so a weak model cannot flatter itself."""

import re
from dataclasses import dataclass
from typing import Literal

from memories.language import content_words, share_found, unsupported
from operations.evaluation.exams import Question

Blame = Literal["writing", "recall", "answer", ""]

_REFUSES = re.compile(
    r"\b(?:do(?:n't| not)|can(?:'t|not)|could(?:n't| not)|unable to) (?:\w+ )?(?:know|have|recall|remember"
    r"|see|find|tell|say)\b"
    r"|\b(?:have|has|did)(?:n't| not| never) (?:\w+ )?(?:told|tell|mention\w*|shared?|said|say|given?)\b"
    r"|\bnever (?:told|mentioned|said)\b|\bno (?:record|information|idea|mention|memory|way of knowing)"
    r"|\bnot (?:sure|aware|on record)\b|\bnothing (?:\w+ )?(?:on record|about)\b"
    r"|不知道|不清楚|不记得|不确定|不了解|无法(?:确定|得知|知道|回答)|[没未][^，。]{0,16}(?:记录|信息|提到|提过|提及|告诉|说过|找到)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mark:
    world: str
    kind: str
    question: str
    reply: str
    # None where the exam gives no answer to compare with.
    right: bool | None
    refused: bool
    blame: Blame
    prompt_tokens: int
    seconds: float


def refuses(reply: str) -> bool:
    return bool(_REFUSES.search(reply.replace("’", "'")))


def is_right(question: Question, reply: str) -> bool | None:
    if question.kind == "unknown":
        return refuses(reply)
    return states(question, reply) if question.answers else None


def states(question: Question, text: str) -> bool:
    """Whether the text has every name, number and code of an answer, and most of its other words."""
    return any(_holds(text, answer, question.text) for answer in question.answers)


def blame(question: Question, *, shown: bool, formed: bool) -> Blame:
    """For a miss: `shown` is whether the prompt held the answer, `formed` whether a fact or an episode does."""
    if shown or not question.evidence:
        return "answer"
    return "recall" if formed else "writing"


def _holds(text: str, answer: str, question: str) -> bool:
    # Words that the question supplies earn nothing, unless they are the whole answer, as in "tea or coffee?".
    besides = question if content_words(answer) - content_words(question) else ""
    if not content_words(answer):
        return bool(re.search(rf"(?<![a-z]){re.escape(answer.casefold())}(?![a-z])", text.casefold()))
    return not unsupported(answer, f"{text}\n{besides}") and share_found(answer, text, besides=besides) >= 0.6
