"""What the privacy tests do again and again."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db import connections
from django.utils import timezone

from accounts import projects
from jobs.models import Lane
from memories import actions
from tests.support.people import settle

CANARY = "zqxcanary"


def ago(days):
    return timezone.now() - timedelta(days=days)


def said(text, days):
    return {"role": "user", "text": text, "time": ago(days).isoformat()}


def sql(statement, *parameters):
    """As the owner, past row-level security."""
    with connections["owner"].cursor() as cursor:
        cursor.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def files_holding(text):
    files = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
    return [str(path.relative_to(settings.DATA_DIR)) for path in files if text.encode() in path.read_bytes()]


def everyone(person):
    return projects.everyone(person.member.workspace_id)


def share(person, memory_id, project):
    return str(actions.share(person.member, actions.get(person.member, uuid.UUID(memory_id)), project).id)


def in_group(person, project, text):
    return person.say(text, kind="group", project_id=str(project.id))["conversation"]


def file_request(admin, kind, person=None, **fields):
    """The request's path in the API."""
    body = {"kind": kind, "member_id": person and str(person.id)} | fields
    return f"/admin/requests/{admin.call('POST', '/admin/requests', body)['id']}"


def open_memory(admin, owner, reason="They asked me to"):
    admin.call("POST", "/admin/openings", {"owner_id": str(owner.id), "reason": reason})


def hold(admin, owner=None):
    body = {"owner_id": owner and str(owner.id), "reason": "A dispute"}
    return f"/admin/holds/{admin.call('POST', '/admin/holds', body)['id']}"


def erase(admin, request, **choices):
    """The receipt."""
    admin.call("POST", f"{request}/erase", choices)
    settle(Lane.UPKEEP)
    return admin.call("GET", request)["receipt"]
