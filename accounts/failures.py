"""What a member reads when the model fails, the disk is full or the database is away."""

import errno
import shutil

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

from inference.words import translated

DISK_FULL = "53100"
# Less than one segment of PostgreSQL's log.
NO_ROOM = 16 * 1024 * 1024


def worded(trouble: object) -> str:
    """An engine's error, problem or progress, in the member's language."""
    return translated(trouble, _)


def outage(error: BaseException | None) -> str:
    """Empty for an error that is no outage."""
    lost_database = isinstance(error, OperationalError | InterfaceError)
    if _is_disk_full(error) or (lost_database and settings.EMBEDDED_DATABASE and _free_bytes() < NO_ROOM):
        return _("The disk of the computer that runs natmem is full, so this was not saved. Free some space on it.")
    return _("natmem cannot reach its database just now. Try again in a moment.") if lost_database else ""


def _free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def _is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return bool(error and getattr(error.__cause__, "sqlstate", None) == DISK_FULL)
