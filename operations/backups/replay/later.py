"""What came after a backup. A tombstone is a keyed hash of an id, so every restored id is hashed and looked for."""

from collections.abc import Callable, Collection
from uuid import UUID

from django.db.models import QuerySet

from accounts.journal.file import Copy
from accounts.models import JournalEntry
from memories import ledger

SPARE = "restore.spare"


class Later:
    def __init__(self, copy: Copy, known: set[UUID], known_digests: set[str], spared: Collection[UUID] = ()) -> None:
        """The backup holds the entries and tombstones that are known."""
        unknown = (entry for entry in copy.entries.values() if entry.id not in known)
        self.entries = sorted(unknown, key=lambda entry: entry.created_at)
        # Otherwise there is no copy, or the backup is older than the journal.
        self.is_whole = copy.is_found and bool(known)
        # natmem 0.1.0 left these, and said nothing of why.
        self.unexplained = copy.loose - known_digests
        # The tombstones to obey, and those that only a spared deletion or a document's new version left.
        self.gone, self.waived = set(self.unexplained), set[str]()
        # The deletions that could still be spared, by what they deleted.
        self.sparable: dict[UUID, JournalEntry] = {}
        self.spared: set[UUID | None] = {*spared}
        self._sort_deletions()

    def _sort_deletions(self) -> None:
        """Newest first, since it depends on what followed a deletion whether it counts."""
        for entry in reversed(self.of("delete", SPARE)):
            if entry.action == SPARE:
                self.spared.add(entry.target_id)
                continue
            decisive: JournalEntry | None = entry
            is_obeyed = entry.target_id not in self.spared
            if successor := entry.details.get("successor"):
                # An earlier version shares the fate of the next, which is in no backup that holds this one.
                decisive = self.sparable.get(UUID(successor))
                is_obeyed = self.took(UUID(successor)) and (is_obeyed or not decisive)
            (self.gone if is_obeyed else self.waived).update(entry.digests)
            if is_obeyed and decisive and entry.target_id:
                self.sparable.setdefault(entry.target_id, decisive)
        self.waived -= self.gone

    def took(self, row_id: UUID) -> bool:
        return ledger.tombstones.of_deleted(row_id) in self.gone

    def brought_back(self, row_id: UUID) -> bool:
        return ledger.tombstones.of_deleted(row_id) in self.waived

    def marked(self, rows: QuerySet, mark: Callable[[UUID], str] = ledger.tombstones.of_deleted) -> set[UUID]:
        ids = rows.values_list("pk", flat=True).iterator(10_000) if self.gone else ()
        return {row_id for row_id in ids if mark(row_id) in self.gone}

    def of(self, *actions: str) -> list[JournalEntry]:
        return [entry for entry in self.entries if entry.action in actions]

    def last(self, *actions: str) -> dict[UUID | None, JournalEntry]:
        """For each target."""
        return {entry.target_id: entry for entry in self.of(*actions)}
