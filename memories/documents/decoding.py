"""Reads text in whichever encoding it was saved: UTF-8, UTF-16, GBK, Big5 or Windows' Western one."""

import codecs
import io
import re
from contextlib import suppress
from typing import IO

from charset_normalizer import from_bytes

SAMPLE = 64 * 1024
# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# As browsers take them.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932"}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ACCENTS = re.compile(rb"(?<=[A-Za-z])[\xc0-\xff]{1,3}(?![\x80-\xff])|(?<![\x80-\xff])[\xc0-\xff]{1,3}(?=[a-z])")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def as_text(file: IO[bytes]) -> io.TextIOWrapper:
    """The file from its start, with every kind of line end read as a newline."""
    encoding = _encoding(file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="replace")


def decoded(data: bytes, declared: str | None = None) -> str:
    """A declared character set is obeyed, unless the bytes are plainly Unicode, as after an editor has saved them."""
    if declared and not data.startswith(tuple(_MARKS)) and (data.isascii() or _share(data, "utf-8", "utf-8") < 0.8):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(declared).name
            if not name.startswith(("utf-16", "utf-32")):
                return re.sub("\r\n?", "\n", data.decode(_SUPERSETS.get(name, name)))
    return as_text(io.BytesIO(data)).read()


def is_binary(opening: str) -> bool:
    return len(_CONTROL.findall(opening)) > 2 + len(opening) / 50


def without_colours(text: str) -> str:
    """Text that was copied from a terminal brings its codes along, and they would stick to the next word."""
    return _COLOUR.sub("", text)


def storable(text: str) -> str:
    """Without NUL bytes and halves of characters, which exports do hold and PostgreSQL cannot."""
    return _UNSTORABLE.sub("", text)


def _encoding(file: IO[bytes]) -> str:
    sample = file.read(SAMPLE)
    if marked := next((name for mark, name in _MARKS.items() if sample.startswith(mark)), None):
        return marked
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(2, len(sample) / 50, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    # No text has so many NULs. An export holds thousands of pictures, and guessing at each would be slow.
    if even + odd > 2 + len(sample) / 1000:
        return "utf-8"
    # The first character that tells encodings apart can lie anywhere.
    while sample and sample.isascii():
        sample = file.read(SAMPLE)
    return _guess(sample + file.read(SAMPLE))


def _guess(sample: bytes) -> str:
    if _share(sample, "utf-8", "utf-8") >= 0.8:
        return "utf-8"
    # Two accented letters in one word, as in Größe, are also a Chinese character.
    if len(b"".join(_ACCENTS.findall(sample))) >= 0.7 * len(re.findall(rb"[\x80-\xff]", sample)):
        return "cp1252"
    # Almost any bytes are valid GBK, but real Chinese keeps to the everyday characters of GB 2312.
    if _share(sample, "gb18030", "gb2312") >= 0.85:
        return "gb18030"
    if len(re.findall(rb"[\x80-\xff]{2}", sample)) * 4 < len(re.findall(rb"[\x80-\xff]", sample)):
        return "cp1252"
    whole_lines = sample.rpartition(b"\n")[0] if len(sample) > SAMPLE else sample
    best = from_bytes(whole_lines, cp_isolation=["gb18030", "cp950", "cp932", "cp1251", "cp1252"]).best()
    return best.encoding if best else "cp1252"


def _share(sample: bytes, encoding: str, repertoire: str) -> float:
    """How much of the sample, beyond ASCII, reads as characters of the repertoire."""
    text = codecs.getincrementaldecoder(encoding)("replace").decode(sample, final=len(sample) < SAMPLE)
    beyond = re.sub("[\x00-\x7f]+", "", text)
    known = beyond.replace("\ufffd", "").encode(repertoire, "ignore").decode(repertoire)
    return (len(known) + sample.count("\ufffd".encode())) / len(beyond) if beyond else 1
