"""What an admin may do to the whole installation. All workspaces share it, so only the first one's admins may."""

from django.conf import settings
from django.db import connections
from django.utils.translation import gettext as _

from accounts import audit, events
from accounts.errors import Refused
from accounts.models import Member, Workspace
from accounts.scope import scope
from inference.choices import Choices
from inference.connection import Connection
from memories.index import models
from memories.models import Trial
from operations.backups import inventory, taking


def is_run_by(member: Member) -> bool:
    first = Workspace.objects.filter(members__is_admin=True, members__is_active=True).order_by("created_at").first()
    return member.is_admin and first is not None and first.id == member.workspace_id


def back_up(admin: Member) -> None:
    """It counts as the day's backup, and expires like one."""
    _require(admin)
    try:
        taking.take("daily" if settings.BACKUP_DAYS else "manual")
    finally:
        connections["owner"].close()
    with scope(admin.workspace_id):
        audit.record("backup.take", admin, backups=len(inventory.every()))


def choose_models(admin: Member, choices: Choices) -> None:
    _require(admin)
    before = models().choices()
    with scope(admin.workspace_id):
        audit.record("models.choose", admin)
        models().choose(choices)
        is_switch = (choices.chat_model, choices.embed_model) != (before.chat_model, before.embed_model)
        if is_switch and settings.REDIS_URL:
            # Each of a team's processes has models of its own.
            events.broadcast("restart")


def connect_server(admin: Member, connection: Connection | None) -> None:
    require_free_chat_model(admin)
    with scope(admin.workspace_id):
        audit.record("models.connect" if connection else "models.disconnect", admin)
        models().connect(connection)
        if settings.REDIS_URL:
            events.broadcast("restart")


def require_free_chat_model(admin: Member) -> None:
    _require(admin)
    if variable := models().settings.fixed.get("chat_model"):
        raise Refused(_("Whoever started natmem has fixed this with %(variable)s.") % {"variable": variable})


def try_model_again(admin: Member) -> None:
    """The probe's job takes up a model that has no result."""
    _require(admin)
    with scope(admin.workspace_id):
        audit.record("models.try_again", admin)
        Trial.objects.all().delete()


def _require(admin: Member) -> None:
    if not is_run_by(admin):
        raise Refused(_("Every workspace here shares this. Only an admin of the first one can change it."))
