"""What the preview shows of the files' own words: who speaks, and the first lines as they will be stored.

It lies beside the stage and is deleted with it, so that no report in the database holds anybody's words.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel

from accounts.errors import Refused
from imports.items import Conversation, Fact, Item
from imports.readers.people import MEMBER
from memories.language import mask

SAMPLE = 6
MOST_SPEAKERS = 300
EXCERPT = 200


def excerpt(text: str) -> str:
    return mask(text[: EXCERPT * 2])[:EXCERPT] + "…" * (len(text) > EXCERPT)


class Line(BaseModel):
    role: Literal["user", "assistant", "memory"]
    # Empty for the member's own.
    speaker: str = ""
    text: str
    time: datetime | None = None


class Speaker(BaseModel):
    name: str
    # Messages or memories.
    count: int = 0
    # An account's name is often only a number, so its first words help to know it.
    first_words: str = ""


class Understood(BaseModel):
    speakers: list[Speaker] = []
    # An export of one account is the member's own, whatever it is called.
    only_account: str = ""
    sample: list[Line] = []

    def certainly(self, member_name: str) -> list[str]:
        """The one speaker who is "Me" or has the member's name, unless another could be the member too."""
        own, names = member_name.casefold(), [each.name for each in self.speakers]
        called_so = [name for name in names if name.casefold() in {own, *MEMBER}]
        alike = [name for name in names if name in called_so or re.search(rf"\b{re.escape(own)}\b", name.casefold())]
        return called_so if len({name.casefold() for name in alike}) == 1 else []

    def named(self, names: Iterable[str]) -> list[str]:
        found = []
        for name in names:
            exact = [each.name for each in self.speakers if each.name == name]
            if not (same := exact or [each.name for each in self.speakers if each.name.casefold() == name.casefold()]):
                raise Refused(_("Nobody in the files has that name. The preview lists the speakers."))
            found += same
        return found

    def save(self, path: Path) -> None:
        (draft := path.with_suffix(".new")).write_text(self.model_dump_json(), encoding="utf-8")
        draft.replace(path)


def load(path: Path) -> Understood:
    try:
        return Understood.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Understood()


class Census:
    """Counts the speakers and the accounts while the files are read."""

    def __init__(self) -> None:
        self.senders: dict[str, Speaker] = {}
        self.accounts: dict[str, Speaker] = {}

    def note(self, item: Item) -> None:
        if isinstance(item, Fact):
            _count(self.accounts, item.owner, item.text)
        if isinstance(item, Conversation):
            for message in item.messages:
                _count(self.senders, message.sender, message.text)
                _count(self.accounts, item.owner if message.role == "user" else "", message.text)

    def result(self, member_name: str) -> Understood:
        only = next(iter(self.accounts)) if len(self.accounts) == 1 else ""
        everyone = (self.senders if only else self.accounts | self.senders).values()
        own = member_name.casefold()
        kept = sorted(everyone, key=lambda each: (own not in each.name.casefold(), -each.count))[:MOST_SPEAKERS]
        return Understood(speakers=sorted(kept, key=lambda each: -each.count), only_account=only)


def _count(speakers: dict[str, Speaker], name: str, text: str) -> None:
    if name:
        if name not in speakers:
            speakers[name] = Speaker(name=name, first_words=excerpt(text))
        speakers[name].count += 1
