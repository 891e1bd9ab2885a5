"""Reads text in whichever encoding it was saved: UTF-8, UTF-16, GBK, Big5, or one of Windows'."""

import codecs
import io
import re
from contextlib import suppress
from functools import partial
from typing import IO

import chardet

SAMPLE = 64 * 1024
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*_UNICODE, "gb18030", "big5hkscs", "cp932", "cp1251", "cp1252")
# The first byte that tells encodings apart can lie anywhere.
_TELLING = re.compile(rb"[\x00\x80-\xff]")
# A few words' worth around each stretch that is not ASCII.
_BEYOND_ASCII = re.compile(rb"[ A-Za-z]{0,8}(?:[\x80-\xff][ 0-9@-~]{0,8}){1,400}")
# As browsers take them.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932"}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def as_text(file: IO[bytes]) -> io.TextIOWrapper:
    """The file from its start, with every kind of line end read as a newline."""
    encoding = _encoding(file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="replace")


def decoded(data: bytes, declared: str | None = None) -> str:
    """A declared character set is obeyed, unless the bytes are plainly Unicode, as after an editor has saved them."""
    text = as_text(io.BytesIO(data))
    if declared and (data.isascii() or not text.encoding.lower().startswith("utf")):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(declared).name
            if not name.startswith(("utf-16", "utf-32")):
                return re.sub("\r\n?", "\n", data.decode(_SUPERSETS.get(name, name)))
    return text.read()


def is_binary(opening: str) -> bool:
    return len(_CONTROL.findall(opening)) > 2 + len(opening) / 50


def without_colours(text: str) -> str:
    """Text that was copied from a terminal brings its codes along, and they would stick to the next word."""
    return _COLOUR.sub("", text)


def storable(text: str) -> str:
    """Without NUL bytes and halves of characters, which exports do hold and PostgreSQL cannot."""
    return _UNSTORABLE.sub("", text)


def _encoding(file: IO[bytes]) -> str:
    for chunk in iter(partial(file.read, SAMPLE), b""):
        if _TELLING.search(chunk):
            whole = chunk + file.read(SAMPLE)
            # To chardet, one damaged byte rules out UTF-8, and the whole file would turn to nonsense.
            beyond = [each for each in whole.decode(errors="replace") if not each.isascii()]
            if 0 not in whole and 0 < 5 * beyond.count("\ufffd") <= len(beyond):
                return "utf-8-sig"
            # Among much English, two Chinese characters would pass for accents.
            sample = whole if 0 in whole else b" ".join(_BEYOND_ASCII.findall(whole)[:20])
            return chardet.detect(sample, include_encodings=ENCODINGS, prefer_superset=True)["encoding"] or "utf-8"
    return "utf-8"
