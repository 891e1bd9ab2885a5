"""What a reader knows beside the file, and how it refuses one."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

DateOrder = Literal["", "day-first", "month-first", "year-first"]
ReadAs = Literal["", "list", "conversation"]
LARGEST_TEXT = 32_000_000


@dataclass(frozen=True)
class Context:
    member_name: str = ""
    # Times without an offset are the member's local time.
    zone: ZoneInfo = ZoneInfo("UTC")  # noqa: RUF009 (immutable)
    date_order: DateOrder = ""
    # The file's name, without its folder and ending.
    title: str = ""
    # The member chose this very file, so even plain lines in it are meant. In a folder they may be anything.
    chosen: bool = True
    # What the member said that plain text is.
    read_as: ReadAs = ""


class Unreadable(Exception):
    """A file or entry is damaged, ambiguous or over a limit. The message names the cause."""


class Foreign(Unreadable):
    """The file is in no format that natmem imports."""
