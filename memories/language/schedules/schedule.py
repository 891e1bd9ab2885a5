"""A first occurrence, and the rule by which it recurs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from dateutil.rrule import rrulestr

DAY = timedelta(days=1)
STAMP = "%Y%m%dT%H%M%S"
# A time of day, and the one at which it ends.
Clock = tuple[time, time | None]

_RECURRENCE = re.compile(
    r"RRULE:FREQ=(?:DAILY|WEEKLY|MONTHLY|YEARLY)(?:;(?:(?:INTERVAL|COUNT)=[1-9]\d{0,3}|UNTIL=\d{8}T\d{6}"
    r"|(?:WKST|BY(?:DAY|MONTHDAY|MONTH|SETPOS|YEARDAY|WEEKNO))=[-+,\dA-Z]+))*(?:\nEXDATE:\d{8}T\d{6})*"
)
_zones = cache(available_timezones)


@dataclass(frozen=True)
class Schedule:
    """A time of day holds on the clocks of `zone`, through daylight saving.

    Without a zone it lasts whole days, which are the same everywhere, and are kept as midnights in UTC.
    """

    starts_at: datetime
    # Not included. Where nobody said how long it takes, the same as the start.
    ends_at: datetime
    zone: str = ""
    # An RRULE line, and an EXDATE line for each occurrence that is left out. Their times are on the zone's clocks.
    recurrence: str = ""

    @classmethod
    def of(cls, first: date, last: date, clock: Clock | None, zone: tzinfo | None, recurrence: str = "") -> "Schedule":
        if clock is None:
            return cls(datetime.combine(first, time(), UTC), datetime.combine(last + DAY, time(), UTC), "", recurrence)
        start = datetime.combine(first, clock[0], zone)
        end = datetime.combine(last, clock[1] or (clock[0] if last == first else time(23, 59)), zone)
        return cls(start, end + DAY * (end < start), str(zone), recurrence)

    def __str__(self) -> str:
        (first, last), clock = self.days, self.clock
        start = f"{first:%a %Y-%m-%d}" + (f" {clock[0]:%H:%M}" if clock else "")
        end = [f"{last:%a %Y-%m-%d}"] * (last > first) + ([f"{clock[1]:%H:%M}"] if clock and clock[1] else [])
        return " ".join([start, "to", *end]) if end else start

    @property
    def start(self) -> datetime:
        return self.starts_at.astimezone(ZoneInfo(self.zone or "UTC"))

    @property
    def end(self) -> datetime:
        return self.ends_at.astimezone(self.start.tzinfo)

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last."""
        return self.start.date(), max(self.start, self.end - timedelta(seconds=1)).date()

    @property
    def clock(self) -> Clock | None:
        return (self.start.time(), self.end.time() if self.end > self.start else None) if self.zone else None

    @property
    def rule(self) -> str:
        return self.recurrence.partition("\n")[0].removeprefix("RRULE:")

    @property
    def until(self) -> date | None:
        """The last day on which a series can fall, if it names one."""
        return date.fromisoformat(found[1]) if (found := re.search(r"UNTIL=(\d{8})", self.rule)) else None

    @property
    def left_out(self) -> list[datetime]:
        stamps = (line.removeprefix("EXDATE:") for line in self.recurrence.split("\n")[1:])
        return [datetime.strptime(each, STAMP).replace(tzinfo=self.start.tzinfo) for each in stamps]

    @property
    def fields(self) -> dict[str, Any]:
        return dict(vars(self))

    @property
    def unbroken(self) -> "Schedule":
        return replace(self, recurrence=self.recurrence.partition("\n")[0])

    def checked(self) -> "Schedule":
        """Of one from a file. It raises ValueError unless it can be followed, and quickly."""
        if self.zone not in ("", "UTC") and self.zone not in _zones():
            raise ValueError("the time zone is not known")
        if self.ends_at < self.starts_at or (self.recurrence and not _RECURRENCE.fullmatch(self.recurrence)):
            raise ValueError("it ends before it starts, or its rule is not one of days, weeks, months or years")
        if self.recurrence and next(self.unbroken.onwards(self.starts_at), None) is None:
            raise ValueError("it never takes place")
        return self

    def without(self, starts: Iterable[datetime]) -> "Schedule":
        stamps = {f"{each.astimezone(self.start.tzinfo):{STAMP}}" for each in (*self.left_out, *starts)}
        return replace(self, recurrence="\n".join([f"RRULE:{self.rule}", *(f"EXDATE:{s}" for s in sorted(stamps))]))

    def in_zone(self, zone: tzinfo | None) -> "Schedule":
        """One occurrence, as a member in this zone sees it."""
        return replace(self, zone=str(zone)) if self.zone else self

    def onwards(self, moment: datetime) -> Iterator["Schedule"]:
        """Each occurrence that is not over before this moment."""
        start, length = self.start, self.end - self.start
        if not self.recurrence:
            yield from [self] * (self.ends_at >= moment)
            return
        rule: Any = rrulestr(self.recurrence, dtstart=start.replace(tzinfo=None), forceset=True)
        for each in rule.xafter((moment.astimezone(start.tzinfo) - length).replace(tzinfo=None), inc=True):
            local = each.replace(tzinfo=start.tzinfo)
            yield Schedule(local, local + length, self.zone)

    def between(self, first: date, last: date, zone: tzinfo | None) -> Iterator["Schedule"]:
        """Each occurrence that touches these days, for a member in this zone."""
        for each in self.onwards(datetime.combine(first, time(), zone if self.zone else UTC)):
            seen = each.in_zone(zone)
            if seen.days[0] > last:
                return
            if seen.days[1] >= first:
                yield seen
