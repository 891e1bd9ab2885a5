"""How Chinese names dates. The lunar calendar is left unread."""

from re import Match

from memories.language.dates.days import Days, Rule, Today, last_days, months, one_day, rule
from memories.language.numerals import to_number

RULES: list[Rule] = []

_YEARS = {"大前": -3, "前": -2, "去": -1, "今": 0, "明": 1, "后": 2}
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_SHIFTS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_SEASONS = {"春天": 3, "春季": 3, "夏天": 6, "夏季": 6, "暑假": 6, "秋天": 9, "秋季": 9, "冬天": 12, "冬季": 12}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}

_NUMBER = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_YEAR = rf"(?:(?P<year>(?:19|20)\d\d|[一二][九〇零][〇零一二三四五六七八九]{{2}}) ?|(?P<years>{'|'.join(_YEARS)}))年"
# 晚上, 马上 and 一下 end in the same characters as "last" and "next".
_SHIFT = r"(?<![晚早马加以一])(?P<shift>上上|下下|上|下|这|本)一?个?"
_MONTH = rf"(?<!\d)(?P<month>{_NUMBER}) ?月份?"
_DAY = rf" ?(?P<day>{_NUMBER}) ?[号日]"
_WEEK = "(?:周|星期|礼拜)"
_COUNT = rf"(?P<count>{_NUMBER}|几) ?个?多?(?P<unit>天|周|星期|礼拜|(?<=[个多])月|年)"


def _year(match: Match[str], today: Today) -> int | None:
    if match["years"]:
        return today.day.year + _YEARS[match["years"]]
    return to_number(match["year"]) if match["year"] else None


def _count(match: Match[str]) -> int:
    return 3 if match["count"] == "几" else to_number(match["count"])


@rule(
    RULES,
    rf"(?P<other>农历|阴历|每年的?)?(?:{_YEAR}的? ?)?{_MONTH}(?:{_DAY}|(?P<end>[底末]))?",
)
def month_or_day(match: Match[str], today: Today) -> Days | None:
    if match["other"] or (
        match.string.startswith("初", match.end()) and match.string[match.end() + 1 :][:1].isnumeric()
    ):
        return None
    days = today.on(_year(match, today), to_number(match["month"]), to_number(match["day"]) if match["day"] else None)
    return last_days(days) if match["end"] else days


@rule(RULES, rf"(?<![以之目提然最过]){_YEAR}(?![级纪轻龄])的?(?:(?P<season>{'|'.join(_SEASONS)})|(?P<end>年?[底末]))?")
def year_or_season(match: Match[str], today: Today) -> Days:
    year = _year(match, today) or today.day.year
    if match["season"]:
        return months(year, _SEASONS[match["season"]], 3)
    return last_days(months(year, 1, 12)) if match["end"] else months(year, 1, 12)


@rule(RULES, rf"{_SHIFT}月(?:的?{_DAY}|(?P<end>月?[底末]))?")
def neighbouring_month(match: Match[str], today: Today) -> Days:
    days = today.shifted("month", _SHIFTS[match["shift"]])
    if match["day"]:
        return one_day(days[0].replace(day=to_number(match["day"])))
    return last_days(days) if match["end"] else days


@rule(RULES, r"(?<![每个])([月年])底")
def end_of(match: Match[str], today: Today) -> Days:
    return last_days(today.shifted(_UNITS[match[1]], 0))


@rule(RULES, r"(?<![以之目提然最如说证聪])(大前|大后|前|后|昨|今|明)(?:天(?!天)|(?<=[昨今明])[日晚早儿])")
def named_day(match: Match[str], today: Today) -> Days:
    return today.shifted("day", _DAYS[match[1]])


# 一 also opens words such as 一起 and 一下, and 三次 is a count.
_WEEKDAY = "(?:一(?![起直共些]|下(?![午班雨]))|[二三四五六日天末])(?!次)"


@rule(RULES, rf"(?P<every>每个?)?(?:{_SHIFT})?{_WEEK}(?:的?{_WEEK})?(?P<weekday>{_WEEKDAY})?")
def week_or_weekday(match: Match[str], today: Today) -> Days | None:
    shift, weekday = _SHIFTS.get(match["shift"]), match["weekday"]
    if match["every"]:
        return None
    if not weekday:
        return None if shift is None else today.shifted("week", shift)
    if weekday == "末":
        return (
            today.nearest(lambda n: today.shifted("weekend", n)) if shift is None else today.shifted("weekend", shift)
        )
    index = min("一二三四五六日天".index(weekday), 6)
    return today.nearest_weekday(index) if shift is None else today.weekday(index, shift)


@rule(RULES, rf"(?<!\d){_COUNT}[以之]?(?P<side>[前后])")
def counted(match: Match[str], today: Today) -> Days:
    return today.shifted(_UNITS[match["unit"]], _count(match) * (-1 if match["side"] == "前" else 1))


@rule(RULES, rf"(?:最近|过去|(?<![提以之])前(?=[几两])|这(?=[几两])){_COUNT}")
def recent(match: Match[str], today: Today) -> Days:
    return today.recent(_UNITS[match["unit"]], _count(match) + 2 * match[0].startswith("前"))


@rule(RULES, rf"(?<![\d月路街弄巷]){_DAY}(?=之?前|那天|[上下中]午|[早晚]上)")
def day_alone(match: Match[str], today: Today) -> Days:
    """It needs a word of time after it, since 5号 is also a house, a bus or a size."""
    return today.nearest_day(to_number(match["day"]))
