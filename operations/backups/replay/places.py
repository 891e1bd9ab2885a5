"""Where conversations lie, and which projects are gone."""

from uuid import UUID

from django.db.models import Exists, OuterRef

from accounts import projects, spaces
from accounts.models import Project, Workspace
from accounts.scope import scope
from chat.models import Conversation
from memories import actions
from memories.models import Source
from operations.backups.replay.later import Later
from privacy import teams
from privacy.models import Hold
from privacy.workspace import space_ids


def move_conversations(workspace: Workspace, later: Later) -> None:
    """Left behind, one would be out of its member's reach once they leave, and under another period of retention."""
    moves = later.last("conversation.move")
    with scope(workspace.id), scope(workspace.id, space_ids()):
        moved = list(Conversation.objects.filter(id__in=moves).select_related("space__member"))
    for conversation in moved:
        old, project_id = conversation.space, UUID(moves[conversation.id].details["project"])
        assert old.member
        # The project may be newer than the backup, and so may the membership.
        project = next((each for each in projects.of(old.member) if each.id == project_id), None)
        new = spaces.own_space(old.member, project or projects.get(old.member), old.persona_id)
        if new != old:
            with scope(workspace.id, [old.id, new.id]):
                actions.moving.move_conversation(conversation.id, old, new)
                Conversation.objects.filter(id=conversation.id).update(space=new)


def delete_projects(workspace: Workspace, later: Later) -> int:
    with scope(workspace.id):
        # A project cannot go while a hold names it. It then loses its content by that content's own tombstones.
        gone = Project.objects.filter(id__in=later.marked(Project.objects.all()))
        gone = gone.exclude(Exists(Hold.objects.filter(project=OuterRef("id"))))
        for project in gone:
            # natmem 0.1.0 deleted private conversations with their project, and only their messages have tombstones.
            with scope(workspace.id, space_ids(project=project)):
                actions.remove_rows(
                    Conversation.objects.exclude(Exists(Source.objects.filter(conversation_id=OuterRef("id"))))
                )
            teams.delete(None, project)
        return len(gone)
