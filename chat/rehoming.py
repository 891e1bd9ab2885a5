"""What a member kept privately in a project is theirs, and outlives it."""

from collections import defaultdict

from accounts import audit, epochs, events, spaces
from accounts.models import Member, Project, Space
from accounts.scope import member_scope
from chat.models import Conversation, DeletedProject
from jobs.models import Job
from memories import actions
from memories.models import Record, Source


def move_private_spaces(project: Project, by: Member | None) -> None:
    """To their members' personal projects, also for those who have left. The project's spaces must be in force."""
    filled: dict[Member, list[Space]] = defaultdict(list)
    for space in project.spaces.select_related("member"):
        if space.member and any(rows.objects.filter(space=space).exists() for rows in (Conversation, Source, Record)):
            filled[space.member].append(space)
    for member, own in filled.items():
        personal = Project.objects.filter(kind=Project.Kind.PERSONAL, spaces__member=member).earliest("created_at")
        home = spaces.own_space(member, personal)
        moves = {old: spaces.own_space(member, personal, old.persona_id) for old in own}
        entered = {home.id, *(new.id for new in moves.values())}
        with audit.crossing(entered, "move", by):
            epochs.advance(entered)
            for old, new in moves.items():
                Conversation.objects.filter(space=old).update(space=new)
                Job.objects.filter(space_id=old.id).update(space_id=new.id)
                actions.moving.move_everything(old, new)
            DeletedProject.objects.create(space=home, name=project.name)
        events.access_changed(member.id)


def dismiss_notices(member: Member) -> None:
    with member_scope(member):
        DeletedProject.objects.all().delete()
        audit.record("project.dismiss_notice", member)
