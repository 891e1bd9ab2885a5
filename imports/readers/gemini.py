"""Gemini in Google's Takeout: a list of activities, newest first, each a prompt and its reply in HTML."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from imports.items import Item, LeftOut, Message
from imports.readers import talk
from imports.readers.context import Context
from imports.readers.moments import moment

NAME = "Gemini"
# Older exports do not say where a conversation begins. A pause of this length is taken for it.
PAUSE = timedelta(minutes=30)
_PROMPT = re.compile(r"(?:Prompted|Branched|Answered|Asked|Said):?\s|(?:已?提示|提示了|送信したメッセージ)[:：\s]\s*")
_CHAT = re.compile(r"gemini\.google\.com/(?:app|gem/\w+)/(\w+)")
_BLOCKS = ["p", "div", "li", "tr", "br", "pre", "h1", "h2", "h3", "h4", "h5", "h6"]


class Sitting(list[dict[str, Any]]):
    """Activities that followed each other closely."""


def recognises(entry: Any, context: Context) -> bool:
    about = talk.as_dict(entry)
    is_activity = "time" in about and re.search("Gemini|Bard", f"{about.get('header')} {about.get('products')}")
    return isinstance(entry, Sitting) or bool(is_activity)


def sittings(entries: Iterable[Any], context: Context) -> Iterator[Any]:
    sitting, last, last_chat = Sitting(), None, None
    for entry in entries:
        if not recognises(entry, context):
            yield entry
            continue
        time, link = moment(entry["time"], context), _CHAT.search(f"{entry.get('titleUrl')} {entry.get('details')}")
        chat = link[1] if link else None
        goes_on = chat == last_chat if chat and last_chat else time and last and abs(time - last) <= PAUSE
        if sitting and (not goes_on or len(sitting) >= talk.MESSAGES_A_PART // 2):
            yield sitting
            sitting = Sitting()
        sitting.append(entry)
        last, last_chat = time, chat
    if sitting:
        yield sitting


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    activities = sorted(entry if isinstance(entry, Sitting) else [entry], key=lambda each: str(each["time"]))
    said = [message for each in activities for message in _messages(each, context)]
    if any(isinstance(each, Message) for each in said):
        yield from talk.conversation(said, id="gemini", part=str(activities[0]["time"]))
    else:
        yield from talk.counted(said)


def _messages(activity: dict[str, Any], context: Context) -> list[Message | talk.Omitted]:
    title, time = talk.as_string(activity.get("title")).strip(), moment(activity["time"], context)
    html = "".join(talk.as_string(talk.as_dict(each).get("html")) for each in activity.get("safeHtmlItem") or [])
    if title.startswith("Created Gemini Canvas"):
        canvas = talk.text_of([talk.as_dict(each).get("name") for each in activity.get("subtitles") or []])
        return [talk.message("assistant", canvas, time, f"{activity['time']}:canvas")]
    # The title's first word is in the account's language, and not every language's is known here.
    if not (prompt := _PROMPT.match(title)) and not html:
        return [talk.Omitted.NOTICE]
    asked = talk.message("user", title[prompt.end() if prompt else 0 :], time, f"{activity['time']}:user")
    return [asked, talk.message("assistant", _text(html), time, f"{activity['time']}:assistant")] if html else [asked]


def _text(html: str) -> str:
    # The library would add to the time and memory of every start.
    from bs4 import BeautifulSoup

    page = BeautifulSoup(f"<div>{html}</div>", "lxml")
    for tag in page.find_all([*_BLOCKS, "td", "th", "sup"]):
        tag.insert(0, {"li": "- ", "sup": "^"}.get(tag.name, ""))
        tag.append({"td": " | ", "th": " | ", "sup": ""}.get(tag.name, "\n"))
    return re.sub(r"\n{3,}", "\n\n", page.get_text().replace(" | \n", "\n"))
