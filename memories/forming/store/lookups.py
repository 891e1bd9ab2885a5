"""What the pipeline may know of a space. Each lookup has a short transaction of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count

from accounts.models import Space
from accounts.scope import space_scope
from memories.forming.attributes import attribute_key, subject_key
from memories.forming.stages import consolidate, integrate, predict
from memories.forming.store import loading
from memories.forming.store.nearest import nearest
from memories.forming.values import Claim, Episode, Fact
from memories.models import Record

ATTRIBUTES_SHOWN = 30
PROMISES_SHOWN = 4


@dataclass(frozen=True)
class SpaceMemory:
    space: Space
    # Episodes written since are of this window, which the model has only just split.
    window_begun: datetime
    # The starter model's episodes await review, and may be joined only to each other.
    provisional: bool = False

    def episodes_near(self, episode: Episode) -> Sequence[Episode]:
        status = Record.Status.QUARANTINED if self.provisional else Record.Status.ACTIVE
        origin = Record.Origin.STARTER if self.provisional else Record.Origin.MODEL
        episodes = Record.objects.filter(kind=Record.Kind.EPISODE, status=status, origin=origin)
        episodes = episodes.filter(created_at__lt=self.window_begun, said_at__gte=episode.began - integrate.LONGEST_GAP)
        return [
            Episode(each.cue, each.text, each.holds_from or each.said_at, each.said_at, each.id)
            for each in nearest(self.space, episode.narrative, episodes, integrate.NEAREST)
        ]

    def facts_related_to(self, text: str) -> Sequence[Fact]:
        """The nearest facts, and the latest open promises, which talk can settle without naming them closely."""
        near = nearest(self.space, text, Record.current_facts(), predict.RELATED)
        with space_scope(self.space):
            promises = Record.current_facts().filter(promise=Record.Promise.OPEN).order_by("-said_at")[:PROMISES_SHOWN]
            return loading.facts(list(dict.fromkeys([*promises, *near]))[: predict.RELATED])

    def facts_near(self, claim: Claim) -> Sequence[Fact]:
        """Facts of the same attribute come first, however they are worded."""
        near = nearest(self.space, claim.sentence, Record.current_facts(), consolidate.NEAREST)
        with space_scope(self.space):
            names = Record.current_facts().values_list("attribute", flat=True).distinct()
            same = [name for name in names if attribute_key(name) == attribute_key(claim.attribute)]
            alike = loading.facts(Record.current_facts().filter(attribute__in=same).order_by("-said_at"))
            own = [fact for fact in alike if subject_key(fact.subject) == subject_key(claim.subject)]
            return list(dict.fromkeys([*own, *loading.facts(near)]))

    def attributes(self, known: Sequence[Fact]) -> Sequence[str]:
        with space_scope(self.space):
            usual = Record.current_facts().values("attribute").annotate(uses=Count("id")).order_by("-uses", "attribute")
            names = [*(fact.attribute for fact in known), *(row["attribute"] for row in usual[:ATTRIBUTES_SHOWN])]
        return list(dict.fromkeys(filter(None, names)))[:ATTRIBUTES_SHOWN]
