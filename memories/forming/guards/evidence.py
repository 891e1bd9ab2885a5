"""Where a fact's names, numbers and kin may come from: its message, or else something that the model was shown."""

from collections.abc import Callable
from dataclasses import replace
from uuid import UUID

from memories.forming.scene import Scene
from memories.forming.transcript import as_evidence
from memories.language import kin
from memories.language.kin import with_synonyms
from memories.language.names import people_in
from memories.language.specifics import is_name, specifics, unsupported
from memories.language.statements import FARTHEST, Claim, Quote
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
        self.scene = scene
        self.typed = "\n".join([around, *(each.text for each in others if each.by_member and each != message)])
        # A capable model may take "we work together" for a colleague.
        self.guarded: tuple[kin.Sphere, ...] = ("family",) if with_replies else ("family", "work", "company")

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

    def gives_relation(self, claim: Claim) -> bool:
        """Whether a member has named the relation that the fact is about ("Ana's son"), or that it states."""
        stated = " ".join(each for each in (claim.attribute, claim.value) if kin.relation(each))
        is_known = self.scene.cast.knows(claim.subject)
        return not (
            self._lacks(stated, self._roles_in(f"{claim.subject} {claim.value}"))
            or (not is_known and self._lacks(claim.subject, self.known))
        )

    def gives_kin_in(self, claim: Claim) -> bool:
        """The same, for each relative in its sentence."""
        theirs = [fact.sentence for fact in self.scene.known if self.scene.cast.same(fact.subject, claim.subject)]
        return not self._lacks(claim.sentence, " ".join([claim.subject, self._roles_in(claim.sentence), *theirs]))

    def _lacks(self, text: str, known: str) -> bool:
        return kin.unsaid(text, f"{self.typed}\n{known}", self.guarded)

    def _roles_in(self, text: str) -> str:
        """What the people in it are known to be."""
        roles = self.scene.cast.roles
        return " ".join(role for name in people_in(text, roles) for role in roles.get(name, ()))
