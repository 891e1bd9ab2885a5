"""Reads character cards, versions 1 to 3. Versions 2 and 3 wrap the fields in `data`, and add to them."""

import re
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Refused

CARD_FIELDS = {"spec", "description", "personality", "first_mes", "mes_example", "scenario"}


def is_card(document: dict[str, Any]) -> bool:
    return bool(CARD_FIELDS & document.keys())


def fields(card: dict[str, Any]) -> dict[str, Any]:
    # The label is not trusted: many cards that say version 3 are version 2.
    data = card.get("data", card)
    if not isinstance(data, dict):
        raise Refused(_("This character card's “data” is not an object."))
    name = _text(data, "name")
    if not name:
        raise Refused(_("This character card has no name."))

    def part(*fields: str, user: str = "the user") -> str:
        joined = "\n\n".join(text for field in fields if (text := _text(data, field)))
        return _without_macros(joined, _text(data, "nickname") or name, user)

    return {
        "name": name,
        "identity": part("system_prompt", "description", "scenario"),
        "tone": part("personality"),
        "boundaries": part("post_history_instructions"),
        # A greeting is shown, not prompted, so it can have each member's own name.
        "greeting": part("first_mes", user="{{user}}"),
        "examples": part("mes_example", user="User"),
        "lore": _lore(data.get("character_book"), name),
        # Role-play should not turn into facts that the everyday assistant recalls.
        "own_memory": True,
    }


def _text(data: dict[str, Any], field: str) -> str:
    value = data.get(field) or ""
    if not isinstance(value, str):
        raise Refused(_("This character card's “%(field)s” is not text.") % {"field": field})
    return value.replace("\r\n", "\n").strip()


def _lore(book: object, name: str) -> list[dict[str, Any]]:
    entries = (book.get("entries") or []) if isinstance(book, dict) else book or []
    if isinstance(entries, dict):
        entries = list(entries.values())
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Refused(_("This character card's lorebook is not a list of entries."))
    return [
        {
            "keys": _keys(entry.get("keys") or entry.get("key") or [], name),
            "text": _without_macros(re.sub(r"(?m)^@@.*\n?", "", _text(entry, "content")), name, "the user"),
            "always": bool(entry.get("constant")),
        }
        for entry in entries
        if entry.get("enabled") is not False and not entry.get("disable") and _text(entry, "content")
    ]


def _keys(keys: object, name: str) -> list[str]:
    listed = keys if isinstance(keys, list) else str(keys).split(",")
    return [key for each in listed if (key := _without_macros(str(each), name, "the user"))]


def _without_macros(text: str, character: str, user: str) -> str:
    text = re.sub(r"(?i)\{\{char\}\}|<(?:bot|char)>", lambda _match: character, text)
    text = re.sub(r"(?i)\{\{user\}\}|<user>", lambda _match: user, text)
    return re.sub(r"(?i)<start>|\{\{(?:original|(?://|comment:|hidden_key:)[^{}]*)\}\}", "", text).strip()
