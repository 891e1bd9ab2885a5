"""A hurried message tells several things. Quoted whole, it shows an alarm code to whoever asked for the address."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inference.engines import ModelError, Reranker, Vectors
from memories.language.phrases import ASKED
from memories.language.script import Span, sentences
from memories.recall.embedding import current_reranker
from memories.recall.follow_ups import THEN
from memories.recall.values import Item

MOST_SENTENCES = 6
# On the reranker's scale, where an answer has about 1. A change is scored in logits.
SURELY_ANSWERS, LOSS, LOGITS, MAY_CORRECT = 0.6, 0.1, 6, -1


def to_the_point(items: Sequence[Item], asked: str) -> list[Item]:
    """Each without the sentences at either end that it answers as well without."""
    reranker = current_reranker()
    if not (reranker and reranker.of_changes and reranker.tokens_a_second) or ASKED.marks(asked)["several"]:
        return list(items)
    cut: list[Item] = []
    try:
        for item in reversed(items):
            # An outdated line comes just after what replaced it, which may make sense only beside it.
            may_change_it = cut and cut[0].time < item.time
            cut.insert(0, _cut(item, asked, reranker, cut[0].text.strip("…") if may_change_it else ""))
    except ModelError:
        return list(items)
    return cut


def _cut(item: Item, asked: str, reranker: Reranker, old: str = "") -> Item:
    """`old` is the answer that it changes."""
    text = item.text.strip("…")
    spans = list(sentences(text))
    if item.kind != "utterance" or not 1 < len(spans) <= MOST_SENTENCES or "\n" in text:
        return item
    needed = [_needed(text, spans, asked, reranker, each) for each in {"", old}]
    start, end = min(start for start, _ in needed), max(end for _, end in needed)
    has_before, has_after = start > 0 or item.text.startswith("…"), end < len(text) or item.text.endswith("…")
    kept = "…" * has_before + (text[start:end].rstrip(".。") + "…" if has_after else text[start:])
    span = item.span if item.offset is None else (item.offset + start, item.offset + end)
    return replace(item, text=kept, span=span)


def _needed(text: str, spans: list[Span], asked: str, reranker: Reranker, old: str) -> Span:
    def changes(answer: str, texts: list[str]) -> Vectors:
        assert reranker.of_changes
        return reranker.of_changes.score(answer + THEN + asked, texts)

    def answers(*texts: str) -> Vectors:
        return changes(old, [*texts]) / np.float32(LOGITS) if old else reranker.score(asked, texts)

    def is_spare(span: Span, rest: list[Span]) -> bool:
        kept, dropped = text[rest[0][0] : rest[-1][1]], text[slice(*span)]
        without, alone = answers(kept, dropped)
        # "Sorry, Wednesday" answers nothing by itself, but takes back the day before it.
        is_idle = without > whole - LOSS and alone < min(without, SURELY_ANSWERS)
        return bool(is_idle and (span < rest[0] or changes(kept, [dropped])[0] < MAY_CORRECT))

    [whole] = answers(text)
    while spans[1:] and is_spare(spans[-1], spans[:-1]):
        spans = spans[:-1]
    while spans[1:] and is_spare(spans[0], spans[1:]):
        spans = spans[1:]
    return spans[0][0], spans[-1][1]
