"""A hurried message tells several things. Quoted whole, it shows an alarm code to whoever asked for the address."""

from dataclasses import replace

from inference.engines import ModelError, Reranker
from memories.language.phrases import ASKED, SAID
from memories.language.script import Span, sentences
from memories.recall.embedding import current_reranker
from memories.recall.router.priors import sounds_like
from memories.recall.values import Item

MOST_SENTENCES = 6
# On the reranker's scale, where an answer has about 1.
SURELY_ANSWERS, LOSS = 0.6, 0.1


def to_the_point(item: Item, asked: str) -> Item:
    """Without the sentences at either end that it answers as well without."""
    reranker, spans = current_reranker(), list(sentences(item.text))
    may_be_cut = item.kind == "utterance" and 1 < len(spans) <= MOST_SENTENCES and "\n" not in item.text
    if not (may_be_cut and reranker and reranker.is_tuned and reranker.tokens_a_second):
        return item
    try:
        start, end = _needed(item.text, spans, asked, reranker)
    except ModelError:
        return item
    kept = item.text[start:end].rstrip(".。") + "…" if item.text[end:].strip() else item.text[start:]
    return replace(item, text="…" * (start > 0) + kept)


def _needed(text: str, spans: list[Span], asked: str, reranker: Reranker) -> Span:
    [whole] = reranker.score(asked, [text])
    if whole <= SURELY_ANSWERS or ASKED.marks(asked)["several"]:
        return 0, len(text)

    def is_spare(span: Span, rest: list[Span]) -> bool:
        without, alone = reranker.score(asked, [text[rest[0][0] : rest[-1][1]], text[slice(*span)]])
        return bool(without > whole - LOSS and alone < min(without, SURELY_ANSWERS))

    while spans[1:] and not _may_correct(text[slice(*spans[-1])], asked) and is_spare(spans[-1], spans[:-1]):
        spans = spans[:-1]
    while spans[1:] and is_spare(spans[0], spans[1:]):
        spans = spans[1:]
    return spans[0][0], spans[-1][1]


def _may_correct(sentence: str, asked: str) -> bool:
    """The reranker cannot tell that "Sorry, Wednesday" takes back the day before it."""
    wanted, said = ASKED.marks(asked), SAID.marks(sentence)
    gives_another = (wanted["when"] and (said["dated"] or said["number"])) or (wanted["amount"] and said["number"])
    return bool(gives_another or said["change"] or sounds_like(sentence, "change") > 0)
