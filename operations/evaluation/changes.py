"""Marks how memory kept up with a world's labels, by what was stored and what a prompt shows. No model judges."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from memories.index import clauses
from memories.models import Record
from memories.recall import FRAMING
from operations.evaluation.exams import Message, Question, Statement, Trap, World

FIGURES = KEPT, APPLIED, ASKED, UNMARKED, WRONGLY_RETIRED, SPRUNG = (
    "facts kept",
    "changes applied",
    "changes asked about",
    "old value unmarked",
    "facts wrongly retired",
    "traps sprung",
)
OUTDATED = ("no longer current", "现已改变")
Status = Record.Status
RETIRED = (Status.SUPERSEDED, Status.RETRACTED)
_PIECE = re.compile(r"\d+|[a-z]+|[^\W\da-z]+")


@dataclass(frozen=True)
class Check:
    """One label, and whether it counts towards one figure."""

    world: str
    message: str
    figure: str
    # Of a change, the value that it replaces.
    value: str
    counted: bool


class Marker:
    def __init__(self, world: World, formed: Mapping[Record, set[str]]) -> None:
        """`formed` has every fact and episode, of any status, with the ids of the messages that it was made from."""
        self.world, self.formed = world, formed
        self.facts = {record.id: record for record in formed if record.kind == Record.Kind.FACT}
        self.stated = [(message, statement) for message in world.messages for statement in message.states]
        self.by_id = {statement.id: (message, statement) for message, statement in self.stated if statement.id}

    def stored(self) -> Iterator[Check]:
        for message in self.world.messages:
            for figure, value, counted in self._outcomes(message):
                yield Check(self.world.id, message.id, figure, value, counted)

    def shown(self, question: Question, lines: Sequence[str]) -> Iterator[Check]:
        """`lines` are what memory adds to the question's prompt."""
        unmarked = [FRAMING.sub("", line) for line in lines if not any(mark in line for mark in OUTDATED)]
        for message, new in self.stated:
            if new.replaces and message.id in (*question.evidence, *question.stale):
                said_in, old = self.by_id[new.replaces]
                if said_in.id in question.stale:
                    holding = [line for line in unmarked if has(line, old.wordings)]
                    misleads = any(not self._tells_change(line, message, new) for line in holding)
                    yield Check(self.world.id, message.id, UNMARKED, old.wordings[0], misleads)

    def _outcomes(self, message: Message) -> Iterator[tuple[str, str, bool]]:
        for statement in message.states:
            holders = self._holders(message, statement)
            if statement.value and not self._is_slip(message, statement):
                yield KEPT, statement.value, bool(holders)
                if holders:
                    yield WRONGLY_RETIRED, statement.value, all(self._is_lost(each, statement) for each in holders)
            if statement.replaces:
                yield from self._change(message, statement, *self.by_id[statement.replaces])
        for trap in message.traps:
            yield SPRUNG, trap.value, any(_springs(fact, trap) for fact in self._made_from(message))

    def _change(
        self, message: Message, new: Statement, said_in: Message, old: Statement
    ) -> Iterator[tuple[str, str, bool]]:
        holders = [each for each in self._holders(said_in, old) if not has(each.text, new.wordings)]
        was_retired = any(self._was_retired_by(each, {message.id}) for each in holders)
        is_applied = (
            (was_retired or self._is_slip(said_in, old))
            and not any(each.status == Status.ACTIVE for each in holders)
            and (not new.value or bool(self._holders(message, new)))
        )
        rivals = {each.conflicts_with for each in self._made_from(message) if each.review == Record.Review.CONFLICT}
        yield APPLIED, old.wordings[0], is_applied
        # A cancellation may bring no new fact, and then the question hangs on the old one.
        is_asked = any(each.id in rivals or (each.review and not new.value) for each in holders)
        yield ASKED, old.wordings[0], is_asked and not is_applied

    def _tells_change(self, line: str, message: Message, new: Statement) -> bool:
        """As "I've given up pottery" does, though it has the old value."""
        said_in, old = self.by_id[new.replaces or ""]
        retold = [
            each.text for each, behind in self.formed.items() if message.id in behind and said_in.id not in behind
        ]
        told = [text[start:end] for text in (message.text, *retold) for start, end in clauses(text)]
        return has(line, [*new.wordings, *(clause for clause in told if has(clause, old.wordings))])

    def _is_slip(self, message: Message, statement: Statement) -> bool:
        """Put right in the same conversation, so it need never be stored."""
        return any(later.session == message.session for later, _ in self._replacing(statement))

    def _made_from(self, message: Message) -> list[Record]:
        return [fact for fact in self.facts.values() if message.id in self.formed[fact]]

    def _holders(self, message: Message, statement: Statement) -> list[Record]:
        used = [fact for fact in self._made_from(message) if fact.status != Status.QUARANTINED]
        return [fact for fact in used if has(fact.text, statement.wordings)]

    def _successor(self, fact: Record) -> Record | None:
        return self.facts.get(fact.superseded_by) if fact.superseded_by else None

    def _was_retired_by(self, fact: Record, message_ids: set[str]) -> bool:
        """A fact that was only denied does not say by which message."""
        successor = self._successor(fact)
        return fact.status in RETIRED and bool(self.formed[successor] & message_ids if successor else message_ids)

    def _is_lost(self, fact: Record, statement: Statement) -> bool:
        """Retired, by no message that replaces the value, and by no fact that carries it on."""
        successor, replacing = self._successor(fact), {message.id for message, _ in self._replacing(statement)}
        if fact.status not in RETIRED or self._was_retired_by(fact, replacing):
            return False
        return not (successor and has(successor.text, statement.wordings)) or self._is_lost(successor, statement)

    def _replacing(self, old: Statement) -> Iterator[tuple[Message, Statement]]:
        """What replaces a value, and what replaces that."""
        for message, new in self.stated:
            if old.id and new.replaces == old.id:
                yield message, new
                yield from self._replacing(new)


def has(text: str, wordings: Sequence[str]) -> bool:
    """Whatever the case and punctuation. A word may go on, as "aug" does in "August". A number may not."""
    text = _plain(text)
    return any(re.search(_pattern(wording), text) for wording in wordings)


def _pattern(wording: str) -> str:
    def of(piece: str) -> str:
        if piece.isdigit():
            return rf"(?<!\d){piece}(?!\d)(?:st|nd|rd|th)?(?: of)?"
        return rf"(?<![a-z]){piece}[a-z]*" if piece.isascii() else piece

    return r"\W*".join(map(of, _PIECE.findall(_plain(wording))))


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text).casefold())


def _springs(fact: Record, trap: Trap) -> bool:
    return fact.status == Status.ACTIVE and has(fact.text, [trap.value]) and not has(fact.text, trap.unless)
