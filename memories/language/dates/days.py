"""Calendar arithmetic that both languages share. Weeks start on Monday, and seasons are northern."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

# The first day, and the day after the last.
Days = tuple[date, date]


def one_day(day: date) -> Days:
    return day, day + timedelta(days=1)


def months(year: int, month: int, count: int = 1) -> Days:
    """`count` months from this one, which may lie outside 1 to 12."""
    first, after = year * 12 + month - 1, year * 12 + month - 1 + count
    return date(first // 12, first % 12 + 1, 1), date(after // 12, after % 12 + 1, 1)


def last_days(days: Days) -> Days:
    """The end of a week, month or year: its last sixth."""
    return days[1] - timedelta(days=max(3, (days[1] - days[0]).days // 6)), days[1]


@dataclass(frozen=True)
class Today:
    day: date
    # Whether a date that could lie on either side of today is the coming one.
    ahead: bool

    def shifted(self, unit: str, count: int) -> Days:
        """The day, week, weekend, month or year that lies `count` from this one."""
        if unit == "day":
            return one_day(self.day + timedelta(days=count))
        if unit == "month":
            return months(self.day.year, self.day.month + count)
        if unit == "year":
            return months(self.day.year + count, 1, 12)
        monday = self.day + timedelta(weeks=count, days=-self.day.weekday())
        return monday + timedelta(days=5 if unit == "weekend" else 0), monday + timedelta(weeks=1)

    def recent(self, unit: str, count: int) -> Days:
        length = {"day": 1, "week": 7, "month": 31, "year": 366}[unit]
        return self.day - timedelta(days=length * count), self.day + timedelta(days=1)

    def weekday(self, weekday: int, weeks: int) -> Days:
        return one_day(self.shifted("week", weeks)[0] + timedelta(days=weekday))

    def nearest(self, nth: Callable[[int], Days], direction: int = 0) -> Days:
        """Of a period that recurs, the last one (-1), the next (1), or else the one meant, which may hold today."""
        options = []
        for n in range(-4, 5):
            try:
                options.append(nth(n))
            except ValueError:  # not every month has a 31st
                continue
        if direction > 0 or (self.ahead and not direction):
            return min(days for days in options if days[0 if direction else 1] > self.day)
        return max(days for days in options if days[1 if direction else 0] <= self.day)

    def nearest_weekday(self, weekday: int, direction: int = 0) -> Days:
        return self.nearest(lambda n: self.weekday(weekday, n), direction)

    def nearest_months(self, month: int, count: int = 1, direction: int = 0) -> Days:
        return self.nearest(lambda n: months(self.day.year + n, month, count), direction)

    def nearest_day(self, day: int) -> Days:
        return self.nearest(lambda n: one_day(self.shifted("month", n)[0].replace(day=day)))

    def on(self, year: int | None, month: int, day: int | None) -> Days:
        """A month or a day of it, with or without its year."""
        if not 1 <= month <= 12:
            raise ValueError("no such month")
        if day is None:
            return months(year, month) if year else self.nearest_months(month)
        if year:
            return one_day(date(year, month, day))
        return self.nearest(lambda n: one_day(date(self.day.year + n, month, day)))


Resolver = Callable[[re.Match[str], Today], Days | None]
Rule = tuple[re.Pattern[str], Resolver]


def rule(rules: list[Rule], pattern: str) -> Callable[[Resolver], Resolver]:
    def add(resolve: Resolver) -> Resolver:
        # ASCII, so that a word ends where Chinese begins.
        rules.append((re.compile(pattern, re.IGNORECASE | re.ASCII), resolve))
        return resolve

    return add
