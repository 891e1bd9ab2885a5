"""The projects, conversations and documents that a restore would delete again, and that its operator may spare.

They are read from the backup file itself, so that they can be listed before anything is moved or changed.
"""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID
from zipfile import ZipFile

from accounts.errors import Refused
from accounts.journal.file import Copy
from memories import ledger
from operations.backups.replay.later import Later

Row = dict[str, str]


@dataclass(frozen=True)
class Deletion:
    id: UUID
    at: datetime
    what: str
    # A shared conversation or document cannot outlive this.
    project_id: UUID | None = None


class Catalogue:
    def __init__(self, backup: ZipFile, manifest: dict[str, Any], copy: Copy) -> None:
        self.backup, self.tables = backup, manifest["tables"]
        known = {UUID(row["id"]) for row in self._rows("accounts_journalentry")}
        self.later = Later(copy, known, {row["digest"] for row in self._rows("memories_tombstone")})
        self.members, self.projects, self.spaces = (
            {row["id"]: row for row in self._rows(f"accounts_{name}")} for name in ("member", "project", "space")
        )
        self.erased = {entry.details["member"] for entry in self.later.of("erasure.begin")}

    def deletions(self) -> list[Deletion]:
        if not self.later.sparable:
            return []
        return sorted([*self._projects(), *self._conversations(), *self._documents()], key=lambda each: each.at)

    def _projects(self) -> Iterator[Deletion]:
        for row in self._deleted("accounts_project", "id"):
            yield self._deletion(row["id"], f"the project “{row['name']}”")

    def _conversations(self) -> Iterator[Deletion]:
        """No title is shown: it is made of a member's words."""
        rows = {row["id"]: row for row in self._deleted("chat_conversation", "id")}
        messages = defaultdict(set)
        for message in (each for each in self._rows("chat_message") if each["conversation_id"] in rows):
            messages[message["conversation_id"]].add(ledger.tombstones.of_deleted(UUID(message["source_id"])))
        for key, row in rows.items():
            taken = messages[key].intersection(self.later.sparable[UUID(key)].digests)
            if taken and row["kind"] != "temporary":
                what = f"conversation of {row['created_at'][:10]} (messages: {len(taken)})"
                yield from self._in_space(key, row["space_id"], what, f"group {what}")

    def _documents(self) -> Iterator[Deletion]:
        for row in self._deleted("memories_document", "source_id"):
            yield from self._in_space(row["source_id"], row["space_id"], "document", f"document “{row['name']}”")

    def _in_space(self, key: str, space_id: str, private: str, shared: str) -> Iterator[Deletion]:
        space = self.spaces[space_id]
        project = self.projects[space["project_id"]]
        where = project["name"] or project["kind"].capitalize()
        if not space["member_id"]:
            yield self._deletion(key, f"the {shared} in {where}", UUID(project["id"]))
        elif space["member_id"] not in self.erased:
            yield self._deletion(key, f"{self.members[space['member_id']]['name']}'s {private} in {where}")

    def _deletion(self, key: str, what: str, project_id: UUID | None = None) -> Deletion:
        return Deletion(UUID(key), self.later.sparable[UUID(key)].created_at, what, project_id)

    def _deleted(self, table: str, key: str) -> Iterator[Row]:
        return (row for row in self._rows(table) if UUID(row[key]) in self.later.sparable)

    def _rows(self, table: str) -> Iterator[Row]:
        """A null is empty, and a control character is a space."""
        if table not in self.tables:
            return
        with io.TextIOWrapper(self.backup.open(f"tables/{table}.tsv"), "utf-8", newline="\n") as file:
            for line in file:
                values = (_plain(each) for each in line.removesuffix("\n").split("\t"))
                yield dict(zip(self.tables[table]["columns"], values, strict=True))


def _plain(value: str) -> str:
    return re.sub(r"\\.|[\x00-\x1f\x7f-\x9f]", lambda found: {"\\N": "", "\\\\": "\\"}.get(found[0], " "), value)


def check(spared: Collection[UUID], deletions: list[Deletion]) -> None:
    by_id = {each.id: each for each in deletions}
    for key in spared:
        if key not in by_id:
            raise Refused(
                f"{key} cannot be spared: it is no project, conversation or document that someone deleted after this "
                "backup. --dry-run lists those. What was erased or forgotten stays so."
            )
        if (project_id := by_id[key].project_id) in by_id and project_id not in spared:
            raise Refused(f"{key} would go with its project, which was deleted too. Add --spare {project_id}.")
