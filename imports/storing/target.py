"""Where an import puts things, and what it means to put there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID, uuid5

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts import projects, spaces
from accounts.models import Member, Project, Space
from accounts.scope import in_force
from imports import fingerprints
from imports.items import LeftOut, Place
from imports.models import Addition
from imports.stage import Stage
from imports.tally import Tally
from imports.understood import Line
from memories import language, ledger
from memories.models import Record, Source
from personas import roster


@dataclass(frozen=True)
class Plan:
    """What is new in an item. A preview only counts it."""

    new: Tally
    store: Callable[[], Addition | None]
    forgotten_messages: int = 0
    known_messages: int = 0
    sample: Callable[[], list[Line]] = list
    # The places of a conversation's messages that are known or forgotten.
    old_messages: Collection[int] = ()


def already_here(*, is_memory: bool) -> LeftOut:
    reason = _("The memory is already here.") if is_memory else _("The conversation is already here.")
    return LeftOut(reason=reason, outcome="known", is_memory=is_memory)


def forgotten(*, is_memory: bool) -> LeftOut:
    return LeftOut(reason=_("It was deleted or forgotten here, and stays so."), outcome="known", is_memory=is_memory)


@dataclass
class Target:
    """Lives for one transaction, in the member's scope."""

    member: Member
    project: Project
    stage: Stage
    run_id: UUID
    distill_since: datetime | None = None
    # The speakers and accounts that are the member.
    me: Collection[str] = ()
    _projects: dict[tuple[str, str], Project] = field(default_factory=dict)

    @cached_property
    def space(self) -> Space:
        return spaces.own_space(self.member, self.project)

    @cached_property
    def facts(self) -> set[str]:
        """The wording of each fact of the space, in any of its versions."""
        texts = Record.objects.filter(space=self.space, kind=Record.Kind.FACT).values_list("text", flat=True)
        return set(map(language.wording, texts))

    def project_of(self, place: Place) -> Project | None:
        """What was personal goes into the chosen project, and the rest into a project of the same name."""
        if place.project_kind == Project.Kind.PERSONAL:
            return self.project
        if not self._projects:
            self._projects = {(each.kind, each.name.casefold()): each for each in projects.of(self.member)}
        return self._projects.get((place.project_kind, place.project.casefold()))

    def space_of(self, place: Place | None) -> Space:
        """Always the member's own, since imports are private."""
        if place is None:
            return self.space
        if (project := self.project_of(place)) is None:
            project, self._projects = projects.create(self.member, place.project), {}
        # A persona's own memory stays apart, even if the persona was deleted or was a teammate's.
        persona_id = place.persona and (self.persona_of(place.persona) or self.new_persona_id(place.persona))
        return spaces.own_space(self.member, project, persona_id)

    def persona_of(self, exported_id: UUID | None) -> UUID | None:
        candidates = [exported_id, self.new_persona_id(exported_id)] if exported_id else []
        return next((each for each in candidates if roster.find(self.member, each)), None)

    def new_persona_id(self, exported_id: UUID) -> UUID:
        return uuid5(self.member.id, str(exported_id))

    def sources(self) -> QuerySet[Source]:
        # Naming the spaces lets PostgreSQL use the index on fingerprints.
        return Source.objects.filter(space_id__in=in_force().space_ids).defer("text")

    def exported_sources(self, exported_ids: Collection[UUID]) -> dict[UUID, Source]:
        """Messages and documents of natmem's own export that are here: the very same, or imported earlier."""
        by_print = {fingerprints.of_exported(self.member.id, each): each for each in exported_ids}
        found = self.sources().filter(Q(id__in=exported_ids) | Q(fingerprint__in=by_print))
        return {by_print.get(source.fingerprint, source.id): source for source in found}

    def deleted(self, exported_ids: Collection[UUID]) -> set[UUID]:
        prints = {ledger.tombstones.of_deleted(each): each for each in exported_ids}
        prints |= {fingerprints.of_exported(self.member.id, each): each for each in exported_ids}
        return {prints[each] for each in ledger.tombstones.among(prints)}
