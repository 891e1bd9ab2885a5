"""The kinds of job. An app declares its own in a module named `tasks`, or one that it imports."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from jobs.models import Job, Lane

Handler = Callable[[Job], None]


class Failure(Exception):
    """The job failed, for a reason that may be shown and stored: it quotes nobody."""


class NotYet(Exception):
    """The job cannot finish now. It runs again later, and no attempt is counted."""

    def __init__(self, after: timedelta = timedelta(seconds=2)) -> None:
        self.after = after


@dataclass(frozen=True)
class Named:
    """Enough to ask for a job."""

    # Stored in job rows, so it must outlive a renamed function.
    name: str
    lane: Lane


@dataclass(frozen=True)
class Kind(Named):
    handle: Handler
    every: timedelta | None


KINDS: dict[str, Kind] = {}


def job(name: str, lane: Lane, *, every: timedelta | None = None) -> Callable[[Handler], Kind]:
    """Declare a kind of job. Its handler opens its own scopes, and must be safe to run twice."""

    def declare(handle: Handler) -> Kind:
        KINDS[name] = Kind(name, lane, handle, every)
        return KINDS[name]

    return declare
