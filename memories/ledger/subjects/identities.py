"""Which names are one subject's, and which of two namesakes a fact means."""

from collections import defaultdict
from collections.abc import Sequence

from memories.language import kin, naming
from memories.language.naming import Tie, key
from memories.ledger.subjects.reading import Reading


class Identities:
    """A subject is known by a key. `readings` are in the order that they were said."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._merged: dict[str, str] = {}
        self._written = {key(name): name for each in readings for name in each.names if name}
        self._ties = [(tie, each) for each in readings for tie in each.ties]
        self._ties_of: dict[str, list[tuple[Tie, Reading]]] = defaultdict(list)
        for tie, reading in self._ties:
            if reading.is_current:
                self._ties_of[key(tie.name)].append((tie, reading))
        self._namesakes = {name: _namesakes(ties) for name, ties in self._ties_of.items()}
        self._join_forms(readings)
        for reading in (each for each in readings if each.is_alias and each.is_current):
            self._join(self._key(reading.fact.value), self._key(reading.about))

    def of(self, name: str, reading: Reading | None = None) -> str:
        """The key of whom the name means: in this fact, if one is given."""
        if role := naming.as_role(name):
            if len(bearers := self.bearers(*role, reading)) == 1 and not naming.is_plural(role[1]):
                return bearers[0]
            # "Mia's school" is something about Mia, and nobody else.
            if not kin.relation(role[1]) and key(role[0]) in self._written:
                return self.of(role[0], reading)
        found = self.root(self._key(self.in_full(name, reading)))
        fact = reading and reading.fact
        if fact and fact.split_to and found == self.root(self._key(fact.split_from)):
            return self.root(self._key(fact.split_to))
        return found

    def bearers(self, owner: str, role: str, reading: Reading | None = None) -> list[str]:
        """Who is the owner's husband, or was when the fact was said."""
        whose, wanted = self.root(key(owner)), kin.relation(role)
        ties = [
            (tie, told)
            for tie, told in self._ties
            if self.root(key(tie.owner)) == whose and not naming.as_role(tie.name) and _is(tie, wanted, role)
        ]
        then = reading and reading.fact.said_at
        former = [each for each in ties if then and each[1].fact.holds_until and then < each[1].fact.holds_until]
        holding = [each for each in former if not each[1].is_current][:1] or [e for e in ties if e[1].is_current]
        return list(dict.fromkeys(self.of(tie.name, told) for tie, told in holding))

    def in_full(self, name: str, reading: Reading | None) -> str:
        """A later namesake is known by their role: "Tom (plumber)". The first keeps whatever points to neither."""
        if not reading or len(namesakes := self._namesakes.get(key(name), [])) < 2:
            return name
        fact = reading.fact
        own = {tie.relation.circle for tie in reading.ties if tie.relation and key(tie.name) == key(name)}
        named = own or {each.circle for each in kin.relations_in(fact.text)}
        meant = [each for each in namesakes if each[0].circle in named] or [
            each for each in namesakes if fact.conversation_id and fact.conversation_id == each[1].fact.conversation_id
        ]
        return naming.qualified(name, meant[0][0].word) if len(meant) == 1 and meant[0] != namesakes[0] else name

    def root(self, name_key: str) -> str:
        while name_key in self._merged:
            name_key = self._merged[name_key]
        return name_key

    def _key(self, name: str) -> str:
        """The same for "Ana's mum" and "Ana's mother"."""
        owner, role = naming.as_role(name) or ("", "")
        relation = kin.relation(role)
        return f"{self.root(key(owner))}'s {kin.USUAL.get(relation.word, relation.word)}" if relation else key(name)

    def _join(self, one: str, other: str) -> None:
        if (one := self.root(one)) != (other := self.root(other)):
            self._merged[one] = other

    def _join_forms(self, readings: Sequence[Reading]) -> None:
        """A short name or a nickname, where it fits only one subject and is nobody else's in its own right."""
        longer = defaultdict(set)
        for name in self._written.values():
            for short in naming.short_forms(name):
                longer[key(short)].add(key(name))
        for each in readings:
            if each.fact.called and not each.is_alias and naming.resembles(each.fact.called, each.about):
                longer[key(each.fact.called)].add(key(each.about))
        speakers, split = {key(each.speaker) for each in readings}, {key(each.fact.split_to) for each in readings}
        for short, (full, *others) in longer.items():
            is_alike = not self._roles(short) or self._roles(short) & self._roles(full)
            if is_alike and not others and short not in speakers and not {short, full} & split:
                self._join(short, full)

    def _roles(self, name_key: str) -> set[str]:
        return {tie.relation.circle if tie.relation else tie.role for tie, _ in self._ties_of.get(name_key, ())}


def _is(tie: Tie, wanted: kin.Relation | None, role: str) -> bool:
    return bool(wanted and tie.relation and wanted.covers(tie.relation)) or key(tie.role) == key(role)


def _namesakes(ties: Sequence[tuple[Tie, Reading]]) -> list[tuple[kin.Relation, Reading]]:
    """Each that cannot be any before it, since someone calls them what they do not call those."""
    found: list[tuple[kin.Relation, Reading]] = []
    owner = None
    for tie, reading in ties:
        relation = tie.relation
        if relation and relation.sphere != "company" and key(tie.owner) == (owner := owner or key(tie.owner)):
            found += [(relation, reading)] * all(relation.rules_out(earlier) for earlier, _ in found)
    return found
