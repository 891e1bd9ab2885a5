from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from accounts.models import Member
from accounts.spaces import Reach
from memories.recall.verdict import Verdict


@dataclass(frozen=True)
class Question:
    text: str
    member: Member
    reach: Reach
    time: datetime
    # The most lines and tokens that a reply is given.
    limit: int = 12
    budget: int = 1000
    # The turns before it, oldest first: a member's, then the reply or nothing.
    earlier_turns: Sequence[str] = ()
    # Messages that the prompt holds anyway, the question among them.
    in_prompt: frozenset[UUID] = frozenset()
    # Whether a current fact comes with the value that it replaced.
    with_earlier_values: bool = True
    # When the conversation's profile was made. A prohibition that is newer rides with every turn.
    profile_time: datetime | None = None
    # A search, as for what to forget: the router is not asked whether memory is needed.
    is_search: bool = False
    # A lookup's answer should be whole, so in a reply it may pass `limit`, and take up to this many tokens.
    room: int | None = None
    # How far the ranking is to go on, past what a reply is given.
    depth: int = 0


@dataclass(frozen=True)
class Item:
    record_id: UUID
    kind: str
    text: str
    time: datetime
    speaker: str
    source_ids: Sequence[UUID]
    # The stretch of the record's text that is shown, if not all of it.
    span: tuple[int, int] | None = None
    # Other records whose words the text holds, such as a message's fact. Forgetting must know that they were shown.
    also_shows: Sequence[UUID] = ()
    # What the model must know to read it rightly: a passage's document, or that it is a self-description.
    note: str = ""
    # Whether a reply is given it.
    shown: bool = True
    # The days of an event, where its words do not give them.
    when: str = ""
    # It may no longer hold.
    is_in_doubt: bool = False
    # Where the text starts in its record's, if it is one unchanged stretch of that.
    offset: int | None = None


@dataclass(frozen=True)
class Recall:
    verdict: Verdict
    items: Sequence[Item]
    # Whether the question is one that only memory could answer.
    personal: bool = False
    # The question as it was read, with what a follow-up left unsaid.
    asked: str = ""
    # The items relate to the question, but almost surely do not answer it.
    is_beside_the_point: bool = False
    # How many of a lookup's records found no room.
    left_out: int = 0
    # The next best, to the question's depth.
    further: Sequence[Item] = ()
    # The items that hold the answer, if any do. There are none if the best record is in the prompt anyway.
    leading: Sequence[Item] = ()

    def to_depth(self, depth: int) -> list[Item]:
        return [*self.items, *self.further][:depth]
