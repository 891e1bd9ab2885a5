"""Says which words of an echo must go. Those of a bystander's go only where they surely retell what is lost."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from memories.forgetting import marks
from memories.forgetting.echoes import Echo, letters
from memories.forgetting.statements import Other, Statement
from memories.forgetting.values import Fallout
from memories.index.chunking import size
from memories.language.script import Span, sentences
from memories.models import Edge, Record, Source

_QUOTATION = re.compile('[“”"「」]')
# The rest of a quotation, and the brackets after it that say which day it meant.
_NOTES = re.compile(r"[^“”\n]{0,2000}+”((?: \([^()\n]{1,200}\))+)")
LEAST_QUOTED, LEAST_EXCERPT = 15, 6


class Lost:
    """The statements that are to go. Deleted texts can be long and many, so they are read only if an echo is found."""

    def __init__(self) -> None:
        self._by_mark: dict[str, list[Statement]] = defaultdict(list)
        self._unread: list[str] = []
        # Those that were asked for one by one. The member's own replies lose even a passing mention of them.
        self._named: set[Statement] = set()

    def add(self, statement: Statement, *, is_named: bool) -> None:
        self._named.update([statement] * is_named)
        for mark in statement.marks | statement.codes:
            self._by_mark[mark].append(statement)

    def add_text(self, text: str) -> None:
        self._unread.append(text)

    def stretches_in(self, echo: Echo, shown: Sequence[Other], *, is_own: bool) -> list[Span]:
        while self._unread:
            text = self._unread.pop()
            for span in sentences(text):
                self.add(Statement.of_text(text[slice(*span)]), is_named=False)
        others, text = [*echo.beside, *shown], echo.source.text
        # "B." answers a question, and has no room to say which.
        whole = marks.of_text(text) if echo.source.kind == Source.Kind.MESSAGE else None
        spans = [each for span in sentences(text) for each in self._in_sentence(echo, span, others, whole, is_own)]
        notes = [found.span(1) for _, end in spans if (found := _NOTES.match(text, end))]
        return [*echo.translated, *spans, *notes]

    def _in_sentence(
        self, echo: Echo, span: Span, others: Sequence[Other], whole: set[str] | None, is_own: bool
    ) -> Iterator[Span]:
        text = echo.source.text
        found = marks.found_in(text[slice(*span)])
        for statement in {each for mark in found & echo.marks for each in self._by_mark.get(mark, ())}:
            shared = (statement.words | statement.codes) & found
            is_retold = statement.is_retold_in(found) or (whole is not None and whole <= statement.words)
            is_retold = is_retold or _quotes(text[slice(*span)], statement)
            # Without its code, it may only name the matter, as a question or a request to forget does.
            only_names = bool(statement.codes) and not statement.codes & found
            confirms = is_retold and not only_names
            is_from_elsewhere = any(shared <= other.found and not (other.asks and confirms) for other in others)
            if is_from_elsewhere or (only_names and echo.source.role == Source.Role.USER):
                continue
            if is_retold and echo.source.kind == Source.Kind.MESSAGE:
                yield span
            elif is_retold or (is_own and statement in self._named):
                yield from marks.where(text, _telling(statement, is_retold), span)


def staying_in_view(echo_ids: Collection[UUID], fallout: Fallout) -> dict[UUID, list[Other]]:
    """What each reply was shown, and that stays."""
    edges = Edge.objects.filter(kind__in=[Edge.Kind.SHOWN, Edge.Kind.PRIMED], child_id__in=echo_ids)
    pairs = list(edges.values_list("child_id", "parent_id"))
    testimony = Record.objects.filter(id__in=[parent for _, parent in pairs], role=Source.Role.USER)
    texts = {}
    for record in testimony.filter(kind__in=[Record.Kind.FACT, Record.Kind.UTTERANCE, Record.Kind.PASSAGE]):
        if record.source_id in fallout.cuts:
            texts[record.id] = fallout.cuts[record.source_id].rest[record.start : record.start + len(record.text)]
        elif record.id not in fallout.records and record.source_id not in fallout.sources:
            texts[record.id] = record.text
    others = {key: Other.of(text) for key, text in texts.items()}
    by_reply: dict[UUID, list[Other]] = defaultdict(list)
    for reply_id, record_id in pairs:
        by_reply[reply_id] += [others[record_id]] if record_id in others else []
    return by_reply


def _quotes(sentence: str, statement: Statement) -> bool:
    """All or a good stretch of it, between quotation marks or up to one, however few of the words are distinctive."""
    said, pieces = letters(statement.text), _QUOTATION.split(sentence)
    return len(pieces) > 1 and any(
        each == said or (each in said and size(each) >= (LEAST_EXCERPT if "…" in piece else LEAST_QUOTED))
        for piece in pieces
        for each in map(letters, [piece, *piece.split("…")])
        if each
    )


def _telling(statement: Statement, is_retold: bool) -> set[str]:
    """A small number on its own may be anything."""
    return {each for each in statement.marks if is_retold or len(each) > 2 or not each.isascii()}
