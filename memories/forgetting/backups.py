"""How long forgotten words live on in backups."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.wiring import Need
from memories.forgetting.values import Fallout


@Need
def backups_before(moment: datetime) -> Sequence[Any]:
    """Those that were made by then, and still exist."""
    raise NotImplementedError


def last_expiry(fallout: Fallout) -> datetime | None:
    """Of natmem's own backups that hold any of it."""
    return max((each.expires_at for each in _holding(fallout) if each.expires_at), default=None)


def worded(fallout: Fallout) -> str:
    sentences = []
    if expiry := last_expiry(fallout):
        day = date_format(timezone.localtime(expiry))
        sentences.append(_("The last backup that holds it expires on %(day)s.") % {"day": day})
    if any(each.expires_at is None for each in _holding(fallout)):
        sentences.append(_("A backup that was made by hand holds it until someone deletes that file."))
    return " ".join(sentences) or _("No backup holds it.")


def _holding(fallout: Fallout) -> list[Any]:
    now = timezone.now()
    times = [each.created_at for each in fallout.touched.values()] + [r.created_at for r in fallout.records.values()]
    return [each for each in backups_before(now) if each.made_at >= min(times, default=now)]
