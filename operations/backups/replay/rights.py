"""A member keeps a right only if they had it in the backup, and still had it when the journal ended."""

import secrets
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from accounts import passwords, projects, second_factor, spaces
from accounts.models import Member, Membership, Space, Token, Workspace
from accounts.scope import member_scope, scope
from agenda.models import CalendarAddress, NoticeAddress, NoticeService
from operations.backups.replay.later import Later
from personas import parting
from personas.models import Persona
from privacy.models import Opening
from privacy.workspace import members


def take_away(workspace: Workspace, later: Later) -> list[str]:
    """Returns what the operator has still to do."""
    with scope(workspace.id):
        Opening.objects.filter(ends_at__gt=timezone.now()).update(ends_at=timezone.now())
        everyone = list(members())
        _unshare_personas(everyone, later)
        _end_memberships(later)
        _revoke_tokens(workspace, later)
        _close_ways_to_phones(workspace, later)
        _narrow_learning(everyone, later)
        _set_second_factors(workspace, everyone, later)
        remarks = _set_roles(workspace, everyone, later) + _set_passwords(everyone, later)
        for member in everyone:
            member.save()
    return remarks


def _unshare_personas(everyone: list[Member], later: Later) -> None:
    private = [each for each, entry in later.last("persona.save").items() if not entry.details["shared"]]
    for member in everyone if private else ():
        with member_scope(member):
            own = spaces.own_space(member, projects.get(member))
            unshared = Persona.objects.filter(id__in=private, owner=member)
            parting.leave_copies(unshared, None)
            unshared.update(space=own)


def _end_memberships(later: Later) -> None:
    """Joining again makes a new row, so the old one's tombstone alone does not say that a member is out."""
    is_in, reads = {}, {}
    for entry in later.of("project.join", "project.leave", "project.reads_personal"):
        pair = (entry.target_id, UUID(entry.details.get("member") or entry.details["by"]))
        if entry.action == "project.reads_personal":
            reads[pair] = entry.details["on"]
        else:
            is_in[pair] = entry.action == "project.join"
            reads[pair] = is_in[pair] and reads.get(pair, True)
    for membership in Membership.objects.all():
        pair = (membership.project_id, membership.member_id)
        if not is_in.get(pair, not later.took(membership.id)):
            membership.delete()
        elif not reads.get(pair, True):
            Membership.objects.filter(id=membership.id).update(reads_personal=False)


def _revoke_tokens(workspace: Workspace, later: Later) -> None:
    """A spared project's tokens had gone with it, where nobody could revoke them any more."""
    tokens = Token.objects.filter(member__workspace=workspace)
    tied = tokens.exclude(project=None).values_list("project_id", flat=True)
    spared = [each for each in tied if later.brought_back(each)]
    tokens.filter(Q(id__in=later.marked(tokens)) | Q(project__in=spared)).delete()


def _close_ways_to_phones(workspace: Workspace, later: Later) -> None:
    with scope(workspace.id, Space.objects.values_list("id", flat=True)):
        for ways in (CalendarAddress.objects.all(), NoticeAddress.objects.all(), NoticeService.objects.all()):
            ways.filter(id__in=later.marked(ways)).delete()


def _narrow_learning(everyone: list[Member], later: Later) -> None:
    switches = later.last("member.learning")
    for member in (each for each in everyone if each.id in switches):
        chosen = switches[member.id].details
        member.learning_paused |= chosen["paused"]
        member.ask_first |= chosen["ask_first"]
        member.never_learn = list(dict.fromkeys([*member.never_learn, *chosen["never"]]))


def _set_second_factors(workspace: Workspace, everyone: list[Member], later: Later) -> None:
    """Or a password alone would do again, and so would a lost phone or a recovery code that was used."""
    states = later.last("second_factor")
    for member in (each for each in everyone if each.id in states):
        second_factor.put(member, states[member.id].details["seed"], states[member.id].details["hashes"])
    if rule := later.last("second_factor.require").get(workspace.id):
        workspace.second_factor_for = max(workspace.second_factor_for, rule.details["level"])
        workspace.save(update_fields=["second_factor_for"])


def _set_roles(workspace: Workspace, everyone: list[Member], later: Later) -> list[str]:
    roles, states = later.last("member.role"), later.last("member.deactivate", "member.reactivate")
    is_changed, admins = bool(roles or states), []
    for member in everyone:
        is_admin = roles[member.id].details["admin"] if member.id in roles else member.is_admin
        is_active = states[member.id].action == "member.reactivate" if member.id in states else member.is_active
        member.is_admin &= is_admin
        member.is_active &= is_active
        admins += [member] if is_admin and is_active else []
    if any(member.is_admin and member.is_active for member in everyone):
        return []
    # The backup's admins have all stepped down, so those who took over from them stay.
    for member in admins:
        member.is_admin = member.is_active = True
    remedy = f"`natmem user add NAME --admin --workspace {workspace.name}`"
    return [f"{workspace.name} has no admin left. Add one with {remedy}."] if is_changed and not admins else []


def _set_passwords(everyone: list[Member], later: Later) -> list[str]:
    remarks = []
    for member in everyone:
        is_current = True
        for entry in (each for each in later.of("member.password") if each.target_id == member.id):
            new = passwords.unseal(entry.details["sealed"], member.password)
            member.password, is_current = new or member.password, bool(new)
        if not is_current:
            member.set_password(secrets.token_urlsafe())
            remarks.append(f"{member.name}'s newest password is lost. Run `natmem user password {member.name}`.")
    return remarks
