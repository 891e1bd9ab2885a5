"""A member's word on who is who. Each change is a fact, or a mark on facts, and can be undone."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import member_scope
from accounts.spaces import Reach
from accounts.text import checked_name
from memories.actions.adding import add
from memories.actions.sharing import share
from memories.language import naming
from memories.language.script import has_chinese
from memories.ledger.changes import owners
from memories.ledger.subjects import ALSO_KNOWN_AS, Subject, home_of
from memories.models import Edge, Record


def reach_for(member: Member, subject_id: UUID, project: Project) -> Reach:
    """What the member reads in this project, or else in the one where the subject is known."""
    with member_scope(member):
        home = home_of(subject_id)
    reach = spaces.reach(member, spaces.own_space(member, project))
    return reach if home.id in reach.reads else spaces.reach(member, spaces.own_space(member, home.project))


def rename(member: Member, space: Space, old: str, new: str) -> Record:
    """Where another subject has the new name, the two become one. To undo that, undo the fact."""
    if (new := checked_name(new)) == old:
        raise Refused(_("That is the name already."))
    text = f"{old}也就是{new}" if has_chinese(old + new) else f"{old} is also known as {new}"
    said = {"subject": new, "called": old, "attribute": ALSO_KNOWN_AS, "value": old}
    return add(member, space, text, category=Record.Category.IDENTITY, **said)


@transaction.atomic
def split(member: Member, subject: Subject, facts: Sequence[Record], name: str) -> None:
    """These facts, of the spaces in force, are about somebody else."""
    if naming.key(name := checked_name(name)) in subject.names:
        raise Refused(_("Give a name that tells the two apart, such as “Tom (plumber)”."))
    _mark(member, facts, subject.name, name)


@transaction.atomic
def unsplit(member: Member, facts: Sequence[Record]) -> None:
    _mark(member, facts, "", "")


@transaction.atomic
def introduce(member: Member, space: Space, people: Sequence[tuple[str, str]], audience: Project | None) -> None:
    """Each is a name, and what they are to the member."""
    if not people or not all(name and role for name, role in people):
        raise Refused(_("For each one, give both a name and what they are to you."))
    for typed, called in people:
        name, role = checked_name(typed), naming.bare(checked_name(called)).lower()
        name = name.title() if name.islower() else name
        text = f"{name}{'是' if has_chinese(role) else ' is '}{naming.owned(member.name, role)}"
        fact = Record.current_facts().filter(space=space, text=text).first() or add(
            member, space, text, category=Record.Category.RELATIONSHIP, attribute=role, value=name
        )
        if audience:
            share(member, fact, audience)


def _mark(member: Member, facts: Sequence[Record], split_from: str, split_to: str) -> None:
    """Earlier wordings and shared copies go along."""
    copies = Edge.objects.filter(kind=Edge.Kind.COPY_OF, parent_id__in=[each.id for each in facts]).values("child_id")
    lineages = {each.lineage for each in (*facts, *Record.objects.filter(id__in=copies))}
    versions = Record.objects.filter(lineage__in=lineages)
    space_ids = set(versions.values_list("space_id", flat=True))
    epochs.hold(space_ids)
    versions.update(split_from=split_from, split_to=split_to)
    for fact in facts:
        audit.record("memory.split" if split_to else "memory.unsplit", member, fact.id, of=owners([fact]))
    for space_id in space_ids:
        events.memory_changed(space_id)
