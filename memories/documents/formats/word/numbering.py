"""Works out the numbers that Word shows before paragraphs. The file holds only their pattern, as "Clause %1."."""

import re
from collections import defaultdict
from typing import Any

from memories.documents.formats.word.xml import attribute, child, is_on, value

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE = ("chineseCounting", "taiwaneseCounting", "japaneseCounting", "ideographDigital")


class Numbering:
    def __init__(self, root: Any) -> None:
        self.lists = {attribute(each, "numId"): each for each in root.iterchildren("{*}num")}
        self.patterns = {attribute(each, "abstractNumId"): each for each in root.iterchildren("{*}abstractNum")}
        self.styled = {value(each, "styleLink"): key for key, each in self.patterns.items()}
        # Lists of one pattern count on together, unless one says where it starts.
        self.counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self.begun: set[tuple[str, int]] = set()

    def next(self, list_id: str, depth: int) -> str:
        if (entry := self.lists.get(list_id)) is None:
            return ""
        key = value(entry, "abstractNumId")
        if link := value(self.patterns.get(key), "numStyleLink"):
            key = self.styled.get(link)
        levels = _by_depth(self.patterns.get(key), "lvl")
        overrides = _by_depth(entry, "lvlOverride")
        levels |= {at: level for at, each in overrides.items() if (level := child(each, "lvl")) is not None}
        if depth not in levels:
            return ""
        counts = self.counts[key]
        if (list_id, depth) not in self.begun and (restart := value(overrides.get(depth), "startOverride")):
            counts[depth] = int(restart) - 1
        self.begun.add((list_id, depth))
        for at in range(depth + 1):
            counts.setdefault(at, int(value(levels.get(at), "start") or 0) - (at == depth))
        counts[depth] += 1
        for at in [at for at in counts if at > depth and value(levels.get(at), "lvlRestart") != "0"]:
            del counts[at]
        if value(levels[depth], "numFmt") == "bullet":
            return "-"

        def shown(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            style = None if is_on(levels[depth], "isLgl") else value(levels.get(at), "numFmt")
            return _spelt(counts.get(at, 1), style or "decimal")

        return re.sub("%([1-9])", shown, value(levels[depth], "lvlText") or "")


def _by_depth(parent: Any, tag: str) -> dict[int, Any]:
    found = [] if parent is None else parent.iterchildren(f"{{*}}{tag}")
    return {int(attribute(each, "ilvl") or 0): each for each in found}


def _spelt(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < number < 1000:
        return str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    elif style.startswith(_CHINESE):
        text = _chinese(number)
    else:
        text = f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text


def _chinese(number: int) -> str:
    places = zip(f"{number:03}", ("百", "十", ""), strict=True)
    text = "".join("零一二三四五六七八九"[int(digit)] + unit * (digit != "0") for digit, unit in places).strip("零")
    return text.removeprefix("一") if text.startswith("一十") else text
