"""The items of an import, kept on disk between its preview and its end, in the order in which they are stored.

So the files are parsed once, conversations go in newest first whatever their order, and a killed import resumes from
a number. It is a SQLite file in the import's folder, and is deleted with it.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from imports import fingerprints
from imports.items import ITEM, Conversation, Fact, Item, LeftOut

# What a later kind refers to comes first.
ORDER = ("settings", "persona", "conversation", "attachment", "document", "fact", "memory", "evidence")
# Storing an item takes as long as this many bytes more would.
WORK_OF_AN_ITEM = 2000


class Stage:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def begin(self) -> None:
        self.database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY;"
            "CREATE TABLE item (id INTEGER PRIMARY KEY, key TEXT UNIQUE, rank, newest, size);"
            "CREATE TABLE body (id INTEGER PRIMARY KEY, json TEXT);"
            "CREATE TABLE turn (position INTEGER PRIMARY KEY, id)"
        )

    def add(self, item: Item) -> bool:
        """False if it is there already. Of two copies of a conversation, the later or longer is kept."""
        body, newest = item.model_dump_json(), 0.0
        if isinstance(item, Conversation):
            newest = max((each.time.timestamp() for each in item.messages if each.time), default=0)
        key = fingerprints.of_item(item) if isinstance(item, Conversation | Fact) else fingerprints.plain(body)
        twin = self.database.execute("SELECT id, newest, size FROM item WHERE key = ?", [key]).fetchone()
        if twin is None or (isinstance(item, Conversation) and (newest, len(body)) > twin[1:]):
            row = [twin[0] if twin else None, key, ORDER.index(item.type), newest, len(body)]
            row_id = self.database.execute("REPLACE INTO item VALUES (?, ?, ?, ?, ?)", row).lastrowid
            self.database.execute("REPLACE INTO body VALUES (?, ?)", [row_id, body])
        return twin is None

    def finish(self) -> int:
        """Fix the order, and say how much work it is."""
        self.database.execute("INSERT INTO turn (id) SELECT id FROM item ORDER BY rank, newest DESC, id")
        self.database.commit()
        return int(self.database.execute("SELECT total(size + ?) FROM item", [WORK_OF_AN_ITEM]).fetchone()[0])

    def has(self, key: str) -> bool:
        return self.database.execute("SELECT 1 FROM item WHERE key = ?", [key]).fetchone() is not None

    def at(self, position: int) -> tuple[Item | LeftOut, int] | None:
        """The item at this place, counted from 1, or what thinning left of it, and the work that it is."""
        query = "SELECT json, size FROM turn JOIN body USING (id) JOIN item USING (id) WHERE position = ?"
        if not (row := self.database.execute(query, [position]).fetchone()):
            return None
        is_left_out = row[0].startswith('{"reason"')
        return (LeftOut.model_validate_json if is_left_out else ITEM.validate_json)(row[0]), row[1] + WORK_OF_AN_ITEM

    def copy(self, other: "Stage", changes: Iterable[tuple[int, Item | LeftOut]]) -> bool:
        """Becomes the other, with other items at some places. SQLite would keep a changed row's bytes in its file."""
        change = "INSERT INTO body SELECT id, ? FROM turn WHERE position = ?"
        self.database.executemany("INSERT INTO turn VALUES (?, ?)", other.database.execute("SELECT * FROM turn"))
        if self.database.executemany(change, ((item.model_dump_json(), at) for at, item in changes)).rowcount < 1:
            return False
        for table, places in (("item", "?, ?, ?, ?, ?"), ("body", "?, ?")):
            rows = other.database.execute(f"SELECT * FROM {table}")
            self.database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)
        self.database.commit()
        return True


@contextmanager
def created(path: Path) -> Iterator[Stage]:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        stage = Stage(database)
        stage.begin()
        yield stage


@contextmanager
def opened(path: Path) -> Iterator[Stage]:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        yield Stage(database)
