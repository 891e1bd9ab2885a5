"""What becomes of memory when a member takes another name, or leaves a project."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from accounts import audit, epochs, members, projects, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import in_force, member_scope
from memories.actions import subjects
from memories.actions.sharing import COPIED, COPIED_IN_ANY_WORDS, share
from memories.index.keys import speaker_key
from memories.ledger import announce_change
from memories.ledger.versions import retire
from memories.ledger.writing import write
from memories.models import Edge, Posting, Record, Source


def change_name(member: Member, name: str) -> None:
    """Their words go by the new name. In their own memory the old one becomes an alias, since facts spell it out."""
    old = member.name
    with member_scope(member):
        members.rename(member, name)
        if member.name == old:
            return
        epochs.advance(in_force().space_ids)
        for model in (Source, Record):
            model.objects.filter(author=member, speaker=old).update(speaker=member.name)
        said = Record.objects.filter(author=member, speaker__in=["", member.name]).values("id")
        Posting.objects.filter(term=speaker_key(old), record_id__in=said).update(term=speaker_key(member.name))
        spelling = Record.current_facts().filter(Q(text__contains=old) | Q(subject__contains=old))
        for space in Space.objects.filter(member=member, id__in=spelling.values("space_id")):
            subjects.rename(member, space, old, member.name)
        announce_change(in_force().space_ids)


def to_pass_on(member: Member, project: Project) -> QuerySet[Record]:
    """What the member has told natmem in the project, and nobody else there can recall."""
    own = _told(member, project).filter(space__member=member).exclude(promise__in=Record.Promise.values)
    return own.exclude(id__in=_copies(project).values("parent_id"))


def open_promises(member: Member, project: Project) -> QuerySet[Record]:
    """The member's own. One that is shared is given once, as its copy."""
    owed = _told(member, project).filter(promise=Record.Promise.OPEN, subject="", speaker__in=["", member.name])
    return owed.exclude(id__in=_copies(project).values("parent_id")).order_by(F("due_at").asc(nulls_last=True))


@transaction.atomic
def leave(member: Member, project: Project, facts: Sequence[Record], heirs: Mapping[Record, Member]) -> None:
    """In the member's scope. They first share these facts, and give each of these promises to a teammate."""
    for fact in facts:
        share(member, fact, project)
    for promise, heir in heirs.items():
        if heir == member or not project.memberships.filter(member=heir, member__is_active=True).exists():
            raise Refused(_("A promise can pass only to another member of the project."))
        _pass_promise(member, project, promise, heir)
    projects.leave(project, member, member)


def _pass_promise(member: Member, project: Project, promise: Record, heir: Member) -> None:
    """The heir's is a fact of its own, and no copy: it does not end with the member's."""
    shared = spaces.shared_space(project)
    epochs.advance({promise.space_id, shared.id})
    fields = {name: getattr(promise, name) for name in {*COPIED, *COPIED_IN_ANY_WORDS} - {"said_at", "speaker"}}
    text = _("Taken over from %(name)s: %(promise)s") % {"name": member.name, "promise": promise.text}
    taken = write(member, Record(space=shared, author=heir, text=text, **fields))
    originals = Record.objects.filter(id__in=_copies(project).filter(child_id=promise.id).values("parent_id"))
    retire([each.id for each in (promise, *originals)], Record.Status.SUPERSEDED)
    audit.record("memory.pass_on", member, taken.id, member=heir.id)
    announce_change({promise.space_id, shared.id})


def _told(member: Member, project: Project) -> QuerySet[Record]:
    said = Record.current_facts().filter(author=member, role=Source.Role.USER).select_related("space__project")
    return said.filter(space__project=project, space__persona_id=None).order_by("said_at", "id")


def _copies(project: Project) -> QuerySet[Edge]:
    shared = Record.objects.filter(space__project=project, space__member=None, kind=Record.Kind.FACT)
    return Edge.objects.filter(kind=Edge.Kind.COPY_OF, child_id__in=shared.values("id"))
