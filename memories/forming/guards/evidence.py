"""Where a fact's names, numbers and codes may come from: its message, or else something that the model was shown."""

from collections.abc import Callable
from dataclasses import replace
from uuid import UUID

from memories.forming.scene import Scene
from memories.forming.transcript import as_evidence
from memories.language.kin import with_synonyms
from memories.language.specifics import is_name, specifics, unsupported
from memories.language.statements import FARTHEST, Quote
from memories.language.words import share_retold

# Whether the space knows a name.
Knows = Callable[[str], bool]


class Evidence:
    def __init__(self, quote: Quote, scene: Scene, knows: Knows, *, with_replies: bool) -> None:
        message = quote.message
        around = message.text[max(0, quote.start - 2 * FARTHEST) : quote.end + 2 * FARTHEST]
        self.said, self.people = with_synonyms(as_evidence(replace(message, text=around))), " ".join(scene.cast.roles)
        self.known, self.knows = " ".join(fact.sentence for fact in scene.known), knows
        others = [each for each in [*scene.earlier, *scene.messages] if each.by_member or with_replies]
        self.lenders = {fact.id: f"{fact.subject} {fact.sentence}" for fact in scene.known}
        self.lenders |= {each.id: as_evidence(each) for each in reversed(others) if each != message}

    def lenders_of(self, text: str) -> frozenset[UUID] | None:
        """The fewest that hold what the message lacks. None if something is invented."""
        missing, lent = unsupported(text, f"{self.said}\n{self.people}"), frozenset[UUID]()
        lacks = {lender: unsupported(text, words) for lender, words in self.lenders.items()} if missing else {}
        while lender := min(
            (i for i in lacks if missing - lacks[i]), key=lambda i: len(missing & lacks[i]), default=None
        ):
            missing, lent = missing & lacks[lender], lent | {lender}
        return lent if all(is_name(each) and self.knows(each) for each in missing) else None

    def names(self, subject: str) -> bool:
        shown = with_synonyms("\n".join([self.said, self.people, *self.lenders.values()]))
        return self.knows(subject) or (not unsupported(subject, shown) and share_retold(subject, shown) > 0)

    def touches(self, sentence: str, subject: str) -> bool:
        """Whether it has anything at all from the message, or the facts beside it, other than its subject."""
        from_message = specifics(sentence) - specifics(subject) - unsupported(sentence, self.said)
        return bool(from_message) or share_retold(sentence, f"{self.said} {self.known}", besides=subject) > 0
