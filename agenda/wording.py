"""Schedules in words, in the language in force."""

from datetime import date, datetime, tzinfo

from django.utils import formats, timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from memories.language import Schedule, schedule_of
from memories.models import Record

CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]


def day(value: date, today: date) -> str:
    """With its weekday, and with its year if that is not plain."""
    is_near = abs((value - today).days) < 180
    pattern = pgettext("date format", "l j F") if is_near else pgettext("date format", "l j F Y")
    return formats.date_format(value, pattern)


def clock(once: Schedule) -> str:
    return "–".join(f"{each:%H:%M}" for each in once.clock or () if each is not None)


def when(fact: Record, zone: tzinfo) -> str:
    """As in "on Friday 8 January at 15:40". A series is told by its next occurrence."""
    if not (schedule := schedule_of(fact)):
        return ""
    now = timezone.localtime(timezone=zone)
    once = next(schedule.onwards(now), schedule).in_zone(zone)
    first, last = (day(each, now.date()) for each in once.days)
    if first != last:
        words = _("from %(first)s to %(last)s") % {"first": f"{first} {clock(once)[:5]}".strip(), "last": last}
    elif once.zone:
        words = _("on %(day)s at %(time)s") % {"day": first, "time": clock(once)}
    else:
        words = _("on %(day)s") % {"day": first}
    return _("%(once)s, then %(often)s") % {"once": words, "often": how_often(schedule)} if schedule.rule else words


def how_often(series: Schedule) -> str:
    rule = dict(part.split("=") for part in series.rule.split(";"))
    count = int(rule.get("INTERVAL", 1))
    if count > 1:
        words = {
            "DAILY": ngettext("every %(count)d day", "every %(count)d days", count),
            "WEEKLY": ngettext("every %(count)d week", "every %(count)d weeks", count),
            "MONTHLY": ngettext("every %(count)d month", "every %(count)d months", count),
            "YEARLY": ngettext("every %(count)d year", "every %(count)d years", count),
        }[rule["FREQ"]] % {"count": count}
    elif rule["FREQ"] == "WEEKLY" and (codes := [each[-2:] for each in rule.get("BYDAY", "").split(",") if each]):
        names = pgettext("between weekdays", ", ").join(str(WEEKDAYS[CODES.index(each)]) for each in codes)
        words = _("every weekday") if codes == CODES[:5] else _("every %(weekdays)s") % {"weekdays": names}
    else:
        often = {"DAILY": _("every day"), "WEEKLY": _("every week"), "MONTHLY": _("every month")}
        words = often.get(rule["FREQ"], _("every year"))
    if "UNTIL" not in rule:
        return words
    return _("%(often)s until %(day)s") % {"often": words, "day": datetime.fromisoformat(rule["UNTIL"]).date()}
