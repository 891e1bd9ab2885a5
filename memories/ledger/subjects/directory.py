"""Who is who, by some facts. It touches no database."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from memories.language import kin, naming
from memories.language.naming import Tie, key
from memories.ledger.subjects.identities import Identities
from memories.ledger.subjects.reading import Reading, read
from memories.models import Record


@dataclass(eq=False)
class Subject:
    key: str
    # That of a fact which names it, with the name's place in that fact in its last bits. So it gives no name away.
    id: UUID
    name: str
    is_named_by_hand: bool = False
    # Every name that facts give it, its own among them.
    names: dict[str, str] = field(default_factory=dict)
    nicknames: dict[str, str] = field(default_factory=dict)
    # What it is to others now.
    ties: list[Tie] = field(default_factory=list)
    # The facts that are filed under it, or say who it is.
    readings: list[Reading] = field(default_factory=list)

    @property
    def roles(self) -> list[str]:
        """A daughter is not also listed as a child."""
        exact = [tie for tie in self.ties if not any(_says_more(other, tie) for other in self.ties)]
        once = {(key(tie.owner), tie.relation.meaning if tie.relation else tie.role): tie for tie in exact[::-1]}
        return [naming.owned(tie.owner, _singular(tie)) for tie in once.values()][::-1]

    @property
    def other_names(self) -> list[str]:
        others = {_folded(each): each for each in [*self.nicknames.values(), *self.names.values()]}
        own = (_folded(self.name), _folded(naming.unqualified(self.name)))
        return [each for folded, each in others.items() if folded not in own and not naming.as_role(each)]

    @property
    def aliases(self) -> list[str]:
        return [*self.other_names, *self.roles]

    @property
    def is_current(self) -> bool:
        return any(each.is_current for each in self.readings)


class Directory:
    def __init__(self, facts: Iterable[Record]) -> None:
        self.readings = [read(fact) for fact in sorted(facts, key=lambda each: (each.said_at, each.created_at))]
        self._who = Identities(self.readings)
        self.subjects: dict[str, Subject] = {}
        for reading in self.readings:
            self._file(reading)
        for subject in self.subjects.values():
            subject.nicknames = {k: v for k, v in subject.nicknames.items() if self._who.of(v) not in self.subjects}

    @property
    def current(self) -> list[Subject]:
        """Those who are something to someone come first."""
        found = [each for each in self.subjects.values() if each.is_current]
        return sorted(found, key=lambda each: (not each.ties, each.name.casefold()))

    def same(self, name: str, other: str) -> bool:
        return bool(name and other) and self._who.of(name) == self._who.of(other)

    def by_id(self, subject_id: UUID) -> Subject | None:
        for reading in self.readings:
            if (place := reading.fact.id.int ^ subject_id.int) < len(reading.names) and reading.names[place]:
                return self.subjects[self._who.of(reading.names[place], reading)]
        return None

    def about(self, reading: Reading) -> Subject | None:
        return self.subjects[self._who.of(reading.about, reading)] if reading.about else None

    def called(self, words: str, speaker: str) -> list[Subject]:
        """Whom the speaker may mean: by a name, a nickname, "my kids" or "Mia's teacher"."""
        owner, role = naming.as_role(words) or (speaker, naming.bare(words))
        keys = self._who.bearers(owner, role) or [self._who.of(naming.owned(owner, role))] * bool(kin.relation(role))
        wanted = {key(words), key(naming.bare(words))}
        named = [
            each
            for each in self.subjects.values()
            if wanted & {*each.names, *each.nicknames, key(naming.unqualified(each.name))}
            or wanted & {key(short) for short in naming.short_forms(each.name)}
        ]
        return list(dict.fromkeys([*named, *(self.subjects[each] for each in keys if each in self.subjects)]))

    def facts_of(self, subject: Subject) -> tuple[list[Record], list[Record]]:
        """Its own, and other subjects' that mention it. Each in the order that they were said."""
        own, others, filed = list[Record](), list[Record](), set(subject.readings)
        for reading in self.readings:
            if reading in filed:
                own.append(reading.fact)
            elif self._mentions(reading, subject):
                (own if self._concerns_all(reading) else others).append(reading.fact)
        return own, others

    def _concerns_all(self, reading: Reading) -> bool:
        """A plan is that of everyone in it. So is what speakers say of themselves: "I pick Mia up at four"."""
        is_planned = reading.fact.category in (Record.Category.EVENT, Record.Category.PROMISE)
        is_plural = (role := naming.as_role(reading.about)) and naming.is_plural(role[1])
        return reading.about in ("", reading.speaker) or is_planned or bool(is_plural)

    def _mentions(self, reading: Reading, subject: Subject) -> bool:
        text, who = reading.fact.text, self._who
        names = [naming.unqualified(each) for each in (*subject.names.values(), reading.fact.split_from) if each]
        names += [short for each in names for short in naming.short_forms(each)]
        if any(naming.occurs(each, text) and who.of(each, reading) == subject.key for each in names):
            return True
        for owner, role in naming.roles_in(text, reading.speaker) if subject.ties and not reading.ties else ():
            bearers = who.bearers(owner, role, reading)
            if subject.key in bearers and (len(bearers) == 1 or naming.is_plural(role)):
                return True
        return False

    def _file(self, reading: Reading) -> None:
        fact = reading.fact
        for place, name in enumerate(reading.names):
            if not name:
                continue
            found, written = self._who.of(name, reading), self._who.in_full(name, reading)
            if fact.split_to and found == self._who.of(fact.split_to):
                written = fact.split_to
            subject = self.subjects.setdefault(found, Subject(found, UUID(int=fact.id.int ^ place), written))
            subject.readings += [reading] * (reading not in subject.readings[-1:])
            if reading.is_alias and not reading.is_current:
                continue
            subject.names.setdefault(key(written), written)
            if reading.is_alias:
                subject.name, subject.is_named_by_hand, subject.names[key(fact.value)] = written, True, fact.value
            elif not subject.is_named_by_hand:
                subject.name = max(subject.name, written, key=_fullness)
            if reading.is_current:
                subject.ties += [tie for tie in reading.ties if tie.name == name and tie not in subject.ties]
            if fact.called and name == reading.about and not reading.is_alias:
                subject.nicknames.setdefault(key(fact.called), fact.called)


def _folded(name: str) -> str:
    return name.casefold().removeprefix("the ")


def _fullness(name: str) -> tuple[bool, bool, int]:
    return not naming.as_role(name), not name.islower(), len(name)


def _says_more(one: Tie, other: Tie) -> bool:
    wide, exact = other.relation, one.relation
    return bool(wide and exact and one.owner == other.owner and wide.covers(exact) and not exact.covers(wide))


def _singular(tie: Tie) -> str:
    return tie.relation.word if tie.relation and tie.role.isascii() and naming.is_plural(tie.role) else tie.role
