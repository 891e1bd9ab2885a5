"""An erasure's receipt. It holds counts, dates and the names of backup files, and nothing about the person."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts import audit
from accounts.scope import scope
from memories import actions
from memories.models import Record, Source
from privacy import scrub, workspace
from privacy.models import PrivacyRequest
from privacy.requests.eraser import belongings_of
from privacy.scrub.files import found_in_data_folder

LABELS = {
    "messages": _("Messages and replies"),
    "conversations": _("Conversations"),
    "documents": _("Documents"),
    "facts": _("Facts"),
    "episodes": _("Episodes and summaries"),
    "personas": _("Personas"),
    "projects": _("Projects"),
    "tokens": _("API tokens"),
    "other": _("Titles, settings and imports"),
    "account": _("Account"),
}


def complete(request: PrivacyRequest, limits: list[str], passages: Collection[str]) -> None:
    """Checks afresh what is left, in the tables and in the files, and closes the request."""
    in_files = found_in_data_folder(passages)
    with scope(request.workspace_id), audit.crossing(workspace.space_ids(), "erasure", request.handled_by):
        current = PrivacyRequest.objects.select_for_update(no_key=True).get(id=request.id)
        if current.status != PrivacyRequest.Status.SCRUBBING:
            return
        backups = actions.backups.backups_before(timezone.now())
        current.receipt |= {
            "left": belongings_of(request).tally() - Counter(current.receipt.get("kept")),
            "passages": len(passages),
            "passages_found": sum(not _is_still_said(passage) for passage in in_files),
            "limits": limits,
            "backups": [
                {"name": each.path.name, "expires_at": each.expires_at and each.expires_at.isoformat()}
                for each in backups
            ],
        }
        current.status, current.problem, current.closed_at = PrivacyRequest.Status.DONE, "", timezone.now()
        current.save()
        counts = {name: sum(current.receipt.get(name, {}).values()) for name in ("removed", "kept", "left")}
        audit.record("request.erased", request.handled_by, request.id, **counts)


def _is_still_said(passage: str) -> bool:
    """By someone else, or under a hold."""
    return any(rows.filter(text__contains=passage).exists() for rows in (Source.objects, Record.objects))


def labelled(counts: Mapping[str, int]) -> list[tuple[object, int]]:
    return [(label, counts[key]) for key, label in LABELS.items() if counts.get(key)]


def for_reading(receipt: dict[str, Any]) -> dict[str, Any]:
    columns: list[Counter[str]] = [Counter(receipt.get(name)) for name in ("removed", "kept", "left")]
    rows = [(label, *(counts[key] for counts in columns)) for key, label in LABELS.items()]
    return receipt | {
        "rows": [row for row in rows if any(row[1:])],
        "limits": [scrub.LIMITS[key] for key in receipt["limits"]],
        "backups": [
            (each["name"], each["expires_at"] and datetime.fromisoformat(each["expires_at"]))
            for each in receipt["backups"]
        ],
    }
