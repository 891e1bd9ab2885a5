"""Telegram and Google's Takeout export in HTML unless they are told otherwise. This gives what their JSON would."""

import re
from collections.abc import Iterator
from typing import IO, Any

from imports.readers.context import Context
from imports.readers.moments import moment

# Takeout's styles alone take 150,000 characters.
OPENING = 500_000
_TELEGRAM = re.compile(r'<div class="message (?:default|service)[ "]')
_TAKEOUT = re.compile(r'<div class="outer-cell[ "]')
_TELEGRAM_TIME = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) ([\d:]+)(?: UTC([+-][\d:]+))?")
# In any language, it has a year and seconds.
_TAKEOUT_TIME = re.compile(r"(?=.*\d{4})(?=.*\d[:.]\d\d[:.]\d\d).{,60}")
_OFFSET = re.compile(r"\s{0,4}(?:GMT|UTC)(?:([+-])(\d\d?):?(\d\d)?)?")
_ATTACHED = re.compile(r"\n(?:Attached \d+ files?\.|附加了 ?\d+ ?个文件。?)(?:\n-.*)*$")


def entries(file: IO[str], context: Context) -> Iterator[dict[str, Any]] | None:
    """None for any other page."""
    opening = file.read(OPENING)
    file.seek(0)
    if _TELEGRAM.search(opening):
        return _telegram(file)
    if _TAKEOUT.search(opening) and re.search("Gemini|Bard", opening):
        return (_activity(cell, context) for cell in _divs(file, "outer-cell"))
    return None


def _divs(file: IO[str], *classes: str) -> Iterator[Any]:
    """Each is let go once it has been read."""
    # The library would add to the time and memory of every start.
    from lxml import etree

    parser = etree.HTMLPullParser(tag="div", huge_tree=True)
    while True:
        parser.feed(piece) if (piece := file.read(65_536)) else parser.close()
        for _event, div in parser.read_events():
            if div.get("class", "").partition(" ")[0] in classes:
                yield div
                div.clear()
        if not piece:
            return


def _inside(parent: Any, name: str) -> Any:
    """Its first child of that class."""
    children = () if parent is None else parent.iterchildren("div")
    return next((each for each in children if name in each.get("class", "").split()), None)


def _words(element: Any) -> str:
    if element is None:
        return ""
    for br in element.iter("br"):
        br.tail = f"\n{br.tail or ''}"
    return "".join(element.itertext()).strip()


def _telegram(file: IO[str]) -> Iterator[dict[str, Any]]:
    """A message without a name has that of the one above it, and so has what it forwards."""
    chat = sender = writer = ""
    messages: list[dict[str, Any]] = []
    for div in _divs(file, "page_header", "message"):
        kind, key, body = div.get("class").split(), div.get("id", "").removeprefix("message"), _inside(div, "body")
        if "page_header" in kind:
            chat = _words(div)
        elif "default" in kind:
            sender = _name(body) or sender
            date = _inside(body, "date")
            time = _TELEGRAM_TIME.sub(r"\3-\2-\1T\4\5", "" if date is None else date.get("title", ""))
            messages.append({"id": key, "type": "message", "date": time, "from": sender})
            if (forwarded := _inside(body, "body")) is not None:
                messages[-1]["forwarded_from"] = writer = _name(forwarded) or writer
            messages[-1]["text"] = _words(_inside(body if forwarded is None else forwarded, "text"))
        # The headings of days are numbered -1, -2 and so on.
        elif not re.fullmatch(r"-\d{1,5}", key):
            messages.append({"id": key, "type": "service", "date": ""})
    yield {"id": f"html:{chat}", "name": chat, "messages": messages}


def _name(body: Any) -> str:
    name = _inside(body, "from_name")
    return "" if name is None else (name.text or "").partition(" via @")[0].strip()


def _activity(cell: Any, context: Context) -> dict[str, Any]:
    """Its lines are the prompt, the names of attached files, and the time. The reply follows them."""
    from lxml import etree

    content = _inside(grid := _inside(cell, "mdl-grid"), "content-cell")
    children = [] if content is None else list(content)
    lines, reply = ["" if content is None else content.text or ""], []
    for at, child in enumerate(children):
        if child.tag not in ("br", "a"):
            reply = children[at:]
            break
        if child.tag == "br":
            lines.append("")
        lines[-1] += "".join(child.itertext()) + (child.tail or "")
    lines = [line.replace("\xa0", " ").strip() for line in lines]
    dated = max((at for at, line in enumerate(lines) if at and _TAKEOUT_TIME.fullmatch(line)), default=len(lines))
    html = "".join(etree.tostring(each, encoding="unicode", method="html") for each in reply)
    return {
        "header": _words(_inside(grid, "header-cell")),
        "title": _ATTACHED.sub("", "\n".join(lines[:dated])),
        "time": _time(" ".join(lines[dated : dated + 1]), context),
        "details": cell.xpath("*/div[contains(@class, 'caption')]//@href"),
        "safeHtmlItem": [{"html": html}] * bool(_has_words(html)),
    }


def _has_words(html: str) -> bool:
    return bool(re.sub("<[^<>]*>", "", html).strip())


def _time(written: str, context: Context) -> str:
    """As written, in a language whose months are not known here: that still tells the messages apart."""
    offset = _OFFSET.search(written)
    bare = re.sub(r"\s[A-Z]{3,5}$", "", _OFFSET.sub("", written))
    if not (time := moment(bare, context)):
        return written
    local = time.astimezone(context.zone)
    if offset:
        sign, hours, minutes = offset.groups("0")
        return f"{local:%Y-%m-%dT%H:%M:%S}{'-' if sign == '-' else '+'}{hours:0>2}:{minutes:0>2}"
    return local.isoformat()
