"""All that the model is shown when it reads messages for facts. The guards hold its answer to exactly this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memories.forming.values import Fact
from memories.language.attributes import subject_key
from memories.language.statements import Message, Quote


@dataclass(frozen=True)
class Cast:
    """Who is who: each name, with what its bearer is to someone. Tom is "Sarah's husband" and "Sarah's hubby"."""

    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def same(self, one: str, other: str) -> bool:
        keys = [self._key(one), self._key(other)]
        short, long = sorted((f" {key[0]} " if key[0].isascii() else key[0] for key in keys), key=len)
        # Dr Shah is Shah, and 星河项目 is 星河.
        return keys[0][1:] == keys[1][1:] and short in long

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
