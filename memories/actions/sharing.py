"""Sharing gives a project a copy of a fact, and never the private words behind it."""

from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit, epochs, projects, spaces
from accounts.errors import Refused
from accounts.models import Member, Membership, Project, Space
from accounts.scope import space_scope
from memories.language import rules
from memories.language.schedules import facts
from memories.ledger.copies import IS_OUTDATED, link, shared_versions
from memories.ledger.versions import absorb, supersede
from memories.ledger.writing import checked_fact, write
from memories.models import Record

COPIED = (
    *("subject", "called", "attribute", "value", "category", "importance", "lasting", "self_view"),
    *("said_at", "holds_from", "holds_until", "speaker", "role", "split_from", "split_to"),
    *facts.FIELDS,
)
COPIED_IN_ANY_WORDS = ("promise", "due_at", "expires_at")


def audiences(member: Member) -> list[Project]:
    return [each for each in projects.of(member) if each.kind != Project.Kind.PERSONAL]


def natural_audiences(space: Space) -> list[Project]:
    """For what is said in a private space: its own project if that is a team's, and Everyone."""
    own = [space.project] if space.project.kind == Project.Kind.NAMED else []
    return [*own, projects.everyone(space.workspace_id)]


def offered_audiences(space: Space) -> list[Project]:
    """For one tap: none where nobody else would hear, or where the words may be a persona's fiction."""
    if not space.member_id or space.persona_id:
        return []
    others = Membership.objects.filter(member__is_active=True).exclude(member_id=space.member_id)
    return [each for each in natural_audiences(space) if others.filter(project=each).exists()]


def share(member: Member, record: Record, project: Project, text: str | None = None) -> Record:
    """The copy, in the fact's words or in `text`. Sharing again with the same project replaces it."""
    with space_scope(record.space):
        if record.space.member is None:
            raise Refused(_("This memory is shared already."))
        if project not in audiences(record.space.member):
            raise Refused(_("Choose Everyone, or one of your shared projects."))
        shared = spaces.shared_space(project)
        with audit.crossing([shared.id], "share", member):
            epochs.hold([record.space_id, shared.id])
            rows = Record.objects.select_for_update(no_key=True, of=["self"]).select_related("space")
            record = get_object_or_404(rows, id=record.id)
            copy = _copy(record, text)
            is_last = Q(status=Record.Status.ACTIVE) | IS_OUTDATED
            earlier = list(shared_versions(record, in_any_value=True).filter(is_last, space=shared))
            if same := next((e for e in earlier if (e.text, e.status) == (copy.text, Record.Status.ACTIVE)), None):
                return same
            copy.space = shared
            link(write(member, copy), record)
            supersede([each.id for each in earlier], copy)
            absorb([each.id for each in shared_versions(record).filter(superseded_by=copy.id)], copy)
            audit.record("memory.share", member, record.id, copy=copy.id, project=project.id)
    return copy


def _copy(record: Record, text: str | None) -> Record:
    if record.status != Record.Status.ACTIVE:
        raise Refused(_("Only a current memory can be shared."))
    if text is None and record.kind != Record.Kind.FACT:
        raise Refused(_("Your own words stay private. Write the fact that you want to share."))
    text = record.text if text is None else checked_fact(text)
    is_verbatim = record.kind == Record.Kind.FACT and text == record.text
    # In other words, it must not give away through its fields what the new words leave out.
    fields = {name: getattr(record, name) for name in COPIED} if is_verbatim else rules.describe(text)
    fields |= {name: getattr(record, name) for name in COPIED_IN_ANY_WORDS}
    copy = Record(text=text, author_id=record.space.member_id, **fields)
    if not is_verbatim and record.space.member:
        facts.reword(copy, record, record.space.member.zone)
    return copy
