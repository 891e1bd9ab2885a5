"""natmem's own export: a header with the version, then an item on each line."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from imports.items import ITEM, Conversation, Item, LeftOut
from imports.readers import talk
from imports.readers.context import Context, Unreadable

NAME = "natmem"
VERSION = 1
HEADER = "natmem_export"


def recognises(entry: Any, context: Context) -> bool:
    return HEADER in talk.as_dict(entry)


def read(entry: Any, context: Context) -> Iterator[Item | LeftOut]:
    if HEADER in entry:
        if int(entry[HEADER]) > VERSION:
            raise Unreadable(_("This export was written by a newer natmem. Upgrade natmem to import it."))
        return
    item = ITEM.validate_python(entry)
    if isinstance(item, Conversation) and not item.messages:
        yield from talk.conversation([], item.title)
    else:
        yield item
