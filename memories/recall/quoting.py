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
    return replace(item, text="…" * (start > 0) + item.text[start:end] + "…" * (end < len(item.text)))


def _needed(text: str, spans: list[Span], asked: str, reranker: Reranker) -> Span:
    [whole] = reranker.score(asked, [text])

    def answers(rest: list[Span]) -> bool:
        is_tried = bool(rest) and whole > SURELY_ANSWERS and not ASKED.marks(asked)["several"]
        return is_tried and reranker.score(asked, [text[rest[0][0] : rest[-1][1]]])[0] > whole - LOSS

    while not _may_correct(text[slice(*spans[-1])], asked) and answers(spans[:-1]):
        spans = spans[:-1]
    while answers(spans[1:]):
        spans = spans[1:]
    return spans[0][0], spans[-1][1]


def _may_correct(sentence: str, asked: str) -> bool:
    """The reranker cannot tell that "Sorry, Wednesday" takes back the day before it."""
    wanted, said = ASKED.marks(asked), SAID.marks(sentence)
    gives_another = (wanted["when"] and (said["dated"] or said["number"])) or (wanted["amount"] and said["number"])
    return bool(gives_another or said["change"] or sounds_like(sentence, "change") > 0)
