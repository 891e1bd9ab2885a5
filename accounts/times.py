"""Times that callers send."""

from datetime import datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

YEARS = range(1000, 9000)


def _plausible(moment: datetime) -> datetime:
    # Arithmetic on the first and last years that Python has would overflow.
    if moment.year not in YEARS:
        raise ValueError(f"the year must lie between {YEARS[0]} and {YEARS[-1]}")
    # PostgreSQL refuses a larger one.
    if abs(moment.utcoffset() or timedelta()) >= timedelta(hours=16):
        raise ValueError("the offset from UTC must be under 16 hours")
    return moment


Moment = Annotated[datetime, AfterValidator(_plausible)]


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """A time without an offset is the member's local time."""
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
