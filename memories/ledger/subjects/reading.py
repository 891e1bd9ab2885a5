"""What one fact says of who is who."""

from collections.abc import Sequence
from dataclasses import dataclass

from memories.language import kin, naming
from memories.language.naming import Tie
from memories.models import Record

# The attribute of the fact by which a member merges or renames. Its value is the name that gives way.
ALSO_KNOWN_AS = "also known as"
MOST_NAMES = 16


@dataclass(frozen=True, eq=False)
class Reading:
    fact: Record
    speaker: str
    # Empty for a note about nobody.
    about: str
    ties: Sequence[Tie] = ()

    @property
    def names(self) -> list[str]:
        """Those who are subjects on the strength of this fact."""
        return list(dict.fromkeys([self.about, *(tie.name for tie in self.ties), self.fact.split_to]))[:MOST_NAMES]

    @property
    def is_current(self) -> bool:
        return self.fact.status == Record.Status.ACTIVE

    @property
    def is_alias(self) -> bool:
        return self.fact.attribute == ALSO_KNOWN_AS and bool(self.fact.value)


def read(fact: Record) -> Reading:
    speaker = fact.speaker or (fact.author.name if fact.author else "")
    about = fact.subject or (speaker if fact.attribute else naming.subject_of(fact.text, speaker))
    if fact.attribute == ALSO_KNOWN_AS:
        return Reading(fact, speaker, about)
    is_relationship = fact.category == Record.Category.RELATIONSHIP
    ties = naming.ties(
        fact.text, speaker, about, fact.called, fact.attribute, fact.value, is_relationship=is_relationship
    )
    owner, role = naming.as_role(naming.relative_in(fact.text, speaker)) or ("", "")
    if owner and not fact.subject and any(tie.owner == owner for tie in ties):
        # "Mia's best friend is Ava" tells of Mia.
        about = owner
    elif owner == about != speaker and not ties and _is_family(role):
        # A model may file "Mia's gran is diabetic" under Mia.
        about = naming.owned(owner, role)
    return Reading(fact, speaker, about, ties)


def _is_family(role: str) -> bool:
    return bool((relation := kin.relation(role)) and relation.sphere == "family")
