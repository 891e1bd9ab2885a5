"""One reader for each format, and the choice among them, which goes by content alone.

A reader is a module with a NAME, `recognises(entry, context)` and `read(entry, context)`. An entry is one value of a
JSON file, or the whole of a text file.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any, Protocol

from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.messages import LONGEST_LOGGED
from imports.items import Item, LeftOut
from imports.readers import (
    calendars,
    chatgpt,
    claude,
    claude_memories,
    copied_page,
    deepseek,
    gemini,
    html_exports,
    json_stream,
    librechat,
    lines,
    mem0,
    messengers,
    natmem,
    open_webui,
    open_webui_memories,
    openai_messages,
    sharegpt,
    sillytavern,
    strings,
    table,
    talk,
    telegram,
    transcript,
)
from imports.readers.context import LARGEST_TEXT, Context, Foreign, Unreadable
from memories.documents import as_text, is_binary, without_colours


class Reader(Protocol):
    NAME: str

    def recognises(self, entry: Any, context: Context) -> bool: ...

    def read(self, entry: Any, context: Context) -> Iterator[Item | LeftOut]: ...


CHATS: list[Reader] = [
    natmem,
    deepseek,
    chatgpt,
    claude,
    gemini,
    librechat,
    telegram,
    open_webui,
    sillytavern,
    sharegpt,
    openai_messages,
]
MEMORIES: list[Reader] = [mem0, claude_memories, open_webui_memories, strings]
TALKS: list[Reader] = [copied_page, messengers, transcript]
TEXTS: list[Reader] = [calendars, table, *TALKS, lines]
# A file is foreign if none of its first entries is recognised.
TRIED_ENTRIES = 50
TRIED_CHARACTERS = 100_000
# A log can begin with "[17.08.25, 10:12]", and a list with "[ ]".
_JSON = re.compile(
    r'[\s\ufeff]*(?:\{\s*(?:["}\']|/[/*]|$)|\[\s*(?:[\[{"]|\](?! +\w)|/[/*]|null|$'
    r'|-?\d+(?:\.\d+)?\s*[,\]]\s*(?!\d+[:./]\d+[:./\]])(?:[\d\[{"n]|$)))'
)
# What comes along when text is copied from a chat or a web page.
_ABOVE_JSON = re.compile(r"(?:\s*(?:```|//|#).*\n)*")
_FENCED = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.S)
Found = Iterator[tuple[str, Item | LeftOut]]


def opened(file: IO[bytes], context: Context) -> tuple[Found, bool]:
    """Each item of the file with the name of its format, and whether it is plain text."""
    text = as_text(file)
    opening = text.read(4096)
    text.seek(0)
    is_page = re.match(r"\s*<[!?a-zA-Z]", opening)
    if is_page and (entries := html_exports.entries(text, context)):
        return _read_entries(entries, context), False
    if is_page or is_binary(opening) or opening.startswith("%PDF"):
        raise Foreign(_("This is no chat export or list of memories. PDF, Word and HTML files go under Documents."))
    above = _ABOVE_JSON.match(opening).end()  # type: ignore[union-attr]
    if _JSON.match(opening, above):
        text.read(above)
        return _read_entries(json_stream.entries(text, opening.count("\n", 0, above)), context), False
    return _read_text(text, context), True


def is_plain_lines(text: str, context: Context) -> bool:
    """Pasted text that is neither a table nor a transcript is meant as a list, whatever it looks like."""
    return _reader_of(_bare(text[:TRIED_CHARACTERS]), context, [calendars, table, *TALKS]) is None


def _read_text(file: IO[str], context: Context) -> Found:
    text = file.read(TRIED_CHARACTERS)
    if not (opening := _bare(text)).strip():
        raise Foreign(_("The file is empty."))
    reader = _text_reader(opening, context)
    # Measured first, so that a refusal takes no memory.
    pieces = islice(iter(lambda: file.read(TRIED_CHARACTERS), ""), LARGEST_TEXT // TRIED_CHARACTERS)
    if len(text) + sum(map(len, pieces)) > LARGEST_TEXT:
        raise Unreadable(_("A text file can have %(limit)s characters. Split it.") % {"limit": f"{LARGEST_TEXT:,}"})
    file.seek(0)
    yield from _read_entry(reader, _bare(file.read()), context, "")


def _text_reader(opening: str, context: Context) -> Reader:
    if context.read_as == "list":
        return lines
    if context.read_as == "conversation":
        if reader := _reader_of(opening, context, TALKS):
            return reader
        for reader, has_turns in ((messengers, messengers.has_turns), (transcript, transcript.has_turns)):
            if has_turns(opening):
                return reader
        raise Foreign(_("No line of the text begins with a speaker, as in “Name: text”."))
    reader = _reader_of(opening, context, TEXTS)
    if reader in (None, lines) and table.looks_like_one(opening):
        raise Foreign(_("No column of this table is named “memory”, “fact”, “text” or “content”. Rename one."))
    if reader is None:
        raise Foreign(
            _("The text is neither “Name: text” lines nor a list. To keep each line as a memory, start it with “- ”.")
        )
    return reader


def _bare(text: str) -> str:
    return without_colours(fenced[1] if (fenced := _FENCED.fullmatch(text)) else text).replace("\xa0", " ")


def _read_entries(entries: Iterator[Any], context: Context) -> Found:
    first = []
    for entry in islice(entries, TRIED_ENTRIES):
        first.append(entry)
        if usual := _reader_of(entry, context):
            break
    else:
        raise _foreign_json(first)
    entries = chain(first, entries)
    for number, entry in enumerate(gemini.sittings(entries, context) if usual is gemini else entries, 1):
        # An entry that lacks its format's marks is still that format's to judge.
        reader = (
            usual if usual is natmem else _reader_of(entry, context, CHATS if usual in CHATS else MEMORIES) or usual
        )
        yield from _read_entry(reader, entry, context, _("entry %(number)d") % {"number": number})


def _reader_of(entry: Any, context: Context, readers: list[Reader] = CHATS + MEMORIES) -> Reader | None:
    return next((each for each in readers if each.recognises(entry, context)), None)


def _foreign_json(entries: list[Any]) -> Unreadable:
    if not any(any(each.values()) if isinstance(each, dict) else each for each in entries):
        return Foreign(_("The file holds no conversations or memories."))
    if damaged := next((each for each in entries if isinstance(each, Unreadable)), None):
        return damaged
    if talk.as_dict(entries[0]).keys() & {"first_mes", "spec_version"}:
        return Foreign(_("This is a character card. Import it on the Personas page."))
    return Foreign(_("The JSON is in no format that natmem knows."))


def _read_entry(reader: Reader, entry: Any, context: Context, place: str) -> Found:
    failure = ""
    try:
        for item in () if isinstance(entry, Unreadable) else reader.read(entry, context):
            if isinstance(item, LeftOut) and item.outcome != "passed_over":
                item.name = item.name or place
            yield reader.NAME, item
    except (AttributeError, TypeError, KeyError, IndexError, ValueError, OverflowError, RecursionError) as error:
        failure = _("The entry is damaged: a part is missing, or is not what its format has there.")
        if isinstance(error, ValidationError) and reader is natmem:
            place += f": {'.'.join(map(str, error.errors()[0]['loc']))}".rstrip(": ")
        if isinstance(error, ValidationError) and "too_long" in error.errors()[0]["type"]:
            failure = _("A message is over the limit of %(limit)s characters.") % {"limit": f"{LONGEST_LOGGED:,}"}
    if isinstance(entry, Unreadable):
        failure = str(entry)
    if failure:
        yield reader.NAME, LeftOut(reason=failure, name=place, outcome="failed", is_memory=reader in MEMORIES)
