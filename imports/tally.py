"""What an import holds or has brought in, and the reason for everything that it leaves out."""

from datetime import datetime

from pydantic import BaseModel

from imports.items import LeftOut

MOST_NAMES = 50
MOST_REASONS = 200
COUNTED = ("conversations", "messages", "memories", "documents", "personas", "settings")


class Reason(BaseModel):
    reason: str
    outcome: str
    count: int = 0
    names: list[str] = []

    @property
    def has_unnamed(self) -> bool:
        return self.count > len(self.names) == MOST_NAMES


class Talk(BaseModel):
    """An amount of talk that could be distilled."""

    messages: int = 0
    tokens: int = 0


class Tally(BaseModel):
    # What is new.
    conversations: int = 0
    messages: int = 0
    memories: int = 0
    documents: int = 0
    personas: int = 0
    settings: int = 0
    # Conversations left out. A file that cannot be read to its end counts as one that failed.
    skipped: int = 0
    failed: int = 0

    formats: list[str] = []
    earliest: datetime | None = None
    latest: datetime | None = None
    recent_talk: Talk = Talk()
    all_talk: Talk = Talk()
    left_out: list[Reason] = []

    @property
    def has_new(self) -> bool:
        return any(getattr(self, name) for name in COUNTED)

    @property
    def has_others(self) -> bool:
        return bool(self.reasons("others"))

    @property
    def is_usable(self) -> bool:
        """Something is new, or nothing is because natmem knows it all or it may be somebody else's."""
        return self.has_new or bool(self.reasons("known", "others"))

    def reasons(self, *outcomes: str) -> list[Reason]:
        return [each for each in self.left_out if each.outcome in outcomes]

    def leave_out(self, item: LeftOut) -> None:
        if not item.is_memory:
            self.skipped += item.count * (item.outcome in ("skipped", "known"))
            self.failed += item.count * (item.outcome in ("failed", "unreadable"))
        same = [each for each in self.left_out if each.reason == item.reason]
        # Reasons that name a line all differ, and a file can have a million bad lines.
        if not same and len(self.left_out) >= MOST_REASONS:
            same = self.reasons(item.outcome)[-1:]
        if not same:
            self.left_out.append(Reason(reason=item.reason, outcome=item.outcome))
        entry = same[0] if same else self.left_out[-1]
        entry.count += item.count
        if item.name and len(entry.names) < MOST_NAMES and item.name not in entry.names[-1:]:
            entry.names.append(item.name)

    def add(self, new: "Tally") -> None:
        for name in COUNTED:
            setattr(self, name, getattr(self, name) + getattr(new, name))
        for mine, theirs in ((self.recent_talk, new.recent_talk), (self.all_talk, new.all_talk)):
            mine.messages, mine.tokens = mine.messages + theirs.messages, mine.tokens + theirs.tokens
        times = [time for time in (self.earliest, self.latest, new.earliest, new.latest) if time]
        self.earliest, self.latest = min(times, default=None), max(times, default=None)
