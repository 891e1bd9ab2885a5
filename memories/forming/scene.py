"""All that the model is shown when it reads messages for facts. The guards hold its answer to exactly this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memories.forming.values import Fact
from memories.language import kin
from memories.language.attributes import subject_key
from memories.language.naming import bare, qualified
from memories.language.statements import Message, Quote


@dataclass(frozen=True)
class Cast:
    """Who is who: each name, with what its bearer is to someone. Tom is "Sarah's husband" and "Sarah's hubby"."""

    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def same(self, one: str, other: str) -> bool:
        keys = [self._key(one), self._key(other)]
        if "(" in one + other or "（" in one + other:
            return keys[0] == keys[1]
        short, long = sorted((f" {key[0]} " if key[0].isascii() else key[0] for key in keys), key=len)
        # Dr Shah is Shah, and 星河项目 is 星河.
        return keys[0][1:] == keys[1][1:] and short in long

    def knows(self, subject: str) -> bool:
        """By name, or as what they are to someone."""
        known = [*self.roles, *(role for roles in self.roles.values() for role in roles)]
        return subject_key(subject) in map(subject_key, known)

    def told_apart(self, name: str, called: str, *, speaker: str) -> str:
        """The speaker's husband cannot be their plumber too. So that is another Tom: "Tom (plumber)"."""
        new = kin.relation(bare(called))
        theirs = [
            role.removeprefix(speaker).removeprefix("'s ").removeprefix("的") for role in self.roles.get(name, ())
        ]
        known = [each for role in theirs if (each := kin.relation(role))]
        return qualified(name, new.word) if new and known and all(map(new.rules_out, known)) else name

    def _key(self, subject: str) -> tuple[str, ...]:
        key = subject_key(subject)
        bearers = [name for name, roles in self.roles.items() if key in map(subject_key, roles)]
        return subject_key(bearers[0]) if len(bearers) == 1 else key


@dataclass(frozen=True)
class Scene:
    # Whole messages, or a stretch of a long one.
    parts: Sequence[Quote]
    # They tell whom "she" means, and cannot be quoted.
    earlier: Sequence[Message] = ()
    known: Sequence[Fact] = ()
    cast: Cast = field(default_factory=Cast)
    prediction: str = ""

    @property
    def messages(self) -> list[Message]:
        return list(dict.fromkeys(part.message for part in self.parts))
