"""One piece of work for the model, with all that it needs to be put aside and taken up again."""

import threading
from dataclasses import dataclass, field
from enum import IntEnum
from queue import SimpleQueue

from inference.engines import ModelError, Usage
from inference.local.sampler import Sampler
from inference.local.states import State


class Rank(IntEnum):
    """Lower goes first."""

    REPLY = 0
    PREPARATION = 1
    BACKGROUND = 2


# Bytes of the reply; the number of requests ahead; an error; or None, for the end.
Event = bytes | int | ModelError | None


@dataclass(eq=False)
class Task:
    rank: Rank
    # The prompt, and then the reply as it is written.
    tokens: list[int]
    tenant: str = ""
    member: str = ""
    # Where states are worth saving: after the system turn, and before the newest user turn.
    system_length: int = 0
    stable_length: int = 0
    # Without a sampler, the tokens are only read.
    sampler: Sampler | None = None
    max_tokens: int = 0
    usage: Usage = field(default_factory=Usage)
    stop: threading.Event = field(default_factory=threading.Event)
    events: SimpleQueue[Event] = field(default_factory=SimpleQueue)

    is_started: bool = False
    is_cancelled: bool = False
    ahead: int = 0
    # Where interrupted work resumes.
    checkpoint: State | None = None

    @property
    def is_over(self) -> bool:
        return self.is_cancelled or self.stop.is_set()

    def leads_to(self, other: "Task") -> bool:
        """Whether this is a preparation that reads what the other would have to read anyway."""
        is_prefix = other.tokens[: len(self.tokens)] == self.tokens
        return self.rank == Rank.PREPARATION and self.tenant == other.tenant and is_prefix
