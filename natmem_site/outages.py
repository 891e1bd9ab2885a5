"""What a member is told when a request fails because the disk is full or the database is away."""

import errno
import shutil
import sys

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults

from natmem_site.refusals import refusal

DISK_FULL = "53100"
# Less than one segment of PostgreSQL's log.
NO_ROOM = 16 * 1024 * 1024


def explain(error: BaseException | None) -> str:
    """Empty for an error that is no outage."""
    lost_database = isinstance(error, OperationalError | InterfaceError)
    if _is_disk_full(error) or (lost_database and settings.EMBEDDED_DATABASE and free_bytes() < NO_ROOM):
        return _("The disk of the computer that runs natmem is full, so this was not saved. Free some space on it.")
    return _("natmem cannot reach its database just now. Try again in a moment.") if lost_database else ""


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return bool(error and getattr(error.__cause__, "sqlstate", None) == DISK_FULL)


def server_error(request: HttpRequest) -> HttpResponse:
    if not (reason := explain(sys.exception())):
        return defaults.server_error(request)
    return refusal(request, 503, reason, "operating/outage.html")
