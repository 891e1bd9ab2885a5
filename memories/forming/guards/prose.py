"""Holds narratives, predictions and summaries to their evidence, a sentence at a time."""

import re
from collections import Counter

from memories.language.script import has_chinese, is_chinese, sentences
from memories.language.secrets import mask
from memories.language.specifics import unsupported
from memories.language.words import content_words, share_found

# Words that a narrator needs, and that the speakers had no reason to use.
NARRATION = (
    "user member assistant speaker asked said told mentioned wanted explained shared noted requested replied decided "
    "talked discussed help conversation later added 用户 助手 说 提到 表示 询问 问 请 想 希望 告诉 决定 帮忙"
    " 帮 随后 要求 让"
)
# A retelling rewords, so not every word can be asked for. Below this share, it tells of something else.
LEAST_SHARE = 0.5

_JOINS_IN = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Yy]our?)\b|(?<![自迷])[我你您]|[?？]$")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')


def faithful(text: str, evidence: str, tally: Counter[str] | None = None) -> str:
    """The sentences whose every name, number and code, and most of whose words, the evidence holds."""
    text = mask(text)
    kept: list[str] = []
    for start, end in sentences(text):
        sentence = " ".join(text[start:end].split())
        if _is_faithful(sentence, evidence) and sentence not in kept:
            kept.append(sentence)
        elif tally is not None:
            tally["sentences.dropped"] += 1
    return ("" if is_chinese(text) else " ").join(kept)


def in_third_person(narrative: str) -> str:
    """A sentence with "I" or "you" in it, or a question, is the model joining the talk instead of telling of it."""
    told = (narrative[start:end] for start, end in sentences(narrative))
    return " ".join(sentence for sentence in told if not _JOINS_IN.search(_QUOTED.sub("", sentence)))


def faithful_cue(cue: str, evidence: str) -> str:
    """A topic's name need share no word with the talk."""
    return "" if unsupported(cue.lower(), evidence) or mask(cue) != cue else " ".join(cue.split())


def _is_faithful(sentence: str, evidence: str) -> bool:
    return (
        len(content_words(sentence) - content_words(NARRATION)) > 0
        and (has_chinese(evidence) or not has_chinese(sentence))
        and not unsupported(sentence, evidence)
        and share_found(sentence, evidence, besides=NARRATION) >= LEAST_SHARE
    )
