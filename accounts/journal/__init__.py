"""What a restore must not undo, in order: deletions, lost rights, holds. It holds ids and keyed hashes, never text.

Each entry is copied to a file beside the backups as it commits, and so outlives the data folder.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.journal import file
from accounts.models import JournalEntry

# These actions go into the journal just as they go into the audit log.
AUDITED = {
    *("member.role", "member.deactivate", "member.reactivate", "second_factor.require"),
    *("project.join", "project.leave", "project.reads_personal"),
    *("hold.place", "hold.release", "retention.set", "request.lift"),
    *("import.pause", "import.resume", "import.cancel", "import.undo", "import.remove"),
    *("conversation.move", "persona.save", "memory.rebuild", "memory.correct"),
}

logger = logging.getLogger(__name__)
_gathered: ContextVar[set[str] | None] = ContextVar("gathered", default=None)


def note(action: str, target_id: UUID | None = None, digests: Iterable[str] = (), /, **details: object) -> None:
    """As part of the transaction in force. `digests` are the tombstones that the action left."""
    if (gathered := _gathered.get()) is not None:
        gathered.update(digests)
        return
    entry = JournalEntry(action=action, target_id=target_id, details=details, digests=sorted(digests))
    # The clock can be set back, and a later entry must still overrule an earlier one.
    if last := JournalEntry.objects.order_by("created_at").values_list("created_at", flat=True).last():
        entry.created_at = max(timezone.now(), last + timedelta(microseconds=1))
    entry.save(force_insert=True)
    transaction.on_commit(lambda: _copy(entry))


@contextmanager
def gathering() -> Iterator[set[str]]:
    """What is done in here gets no entry. Gives the tombstones that it leaves."""
    digests: set[str] = set()
    token = _gathered.set(digests)
    try:
        yield digests
    finally:
        _gathered.reset(token)


@contextmanager
def deleting(whole_id: UUID | None, *, successor: UUID | None = None) -> Iterator[None]:
    """One entry for all that goes with a project, conversation or document, so that a restore can spare it whole.

    Without an id, none of it can be spared. A `successor` is the new version that a document makes way for.
    """
    with gathering() as digests:
        yield
    note("delete", whole_id, digests, successor=successor)


def _copy(entry: JournalEntry) -> None:
    try:
        file.append([entry])
    except OSError as error:
        logger.warning("The backup folder cannot be used (%s). The hourly upkeep tries again", error.strerror)
