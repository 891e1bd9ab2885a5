"""What runs inside a reader's process. A format is known by its content, and only its own library is loaded."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents.decoding import decoded, is_binary, storable, without_colours
from memories.documents.sections import Section

LONGEST_TEXT = 3_000_000
LARGEST_UNPACKED = 200_000_000
# In these, a line that starts with # is a comment and no heading.
CODE = {".py", ".sh", ".rb", ".pl", ".r", ".yaml", ".yml", ".toml", ".ini", ".conf", ".cfg", ".ps1"}
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|meta)\b", re.I | re.S)
_PHOTO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}|....ftyp(?:he[iv]|m[is]f1|avif)", re.S
)
_MAIL_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_OLE = b"\xd0\xcf\x11\xe0"
_OFFICE = {"word": "word", "xl": "sheets", "ppt": "slides"}


@dataclass(frozen=True)
class PicturePage:
    number: int


# The bytes are a photo, made fit to keep.
Part = Section | PicturePage | bytes


def read(name: str, data: bytes) -> Iterator[tuple[str, Any]]:
    length = 0
    for part in parts(name, data):
        if isinstance(part, PicturePage):
            yield "page", part.number
        elif isinstance(part, bytes):
            yield "scan", part.hex()
        elif text := storable(part.text).strip():
            if (length := length + len(text)) > LONGEST_TEXT:
                raise too_long()
            yield "section", (text, storable(part.heading), part.page)


def recognise(scan: bytes, pages: list[int]) -> Iterator[list[tuple[str, str, int | None]]]:
    for sections in _reader("recognition").sections(scan, pages):
        yield [(storable(each.text), each.heading, each.page) for each in sections]


def parts(name: str, data: bytes) -> Iterable[Part]:
    ending = PurePath(name).suffix.lower()
    if re.match(rb"\s*%PDF-", data) or (ending == ".pdf" and b"%PDF-" in data[:1024]):
        return _reader("pdf").parts(data)
    if _PHOTO.match(data):
        return _reader("photo").parts(data)
    if data.startswith(b"PK\x03\x04"):
        return _office(data)
    if data.startswith((_OLE, b"{\\rtf")):
        raise Refused(
            _("This is an older Office file, or one with a password. Save it as DOCX, XLSX, PPTX or PDF, without one.")
        )
    if _is_mail(ending, data):
        return _reader("mail").parts(data)
    text = without_colours(decoded(data)).rstrip("\x1a")
    if is_binary(text[:4096]):
        raise _unknown()
    if _HTML.match(text[:4096]) or ending in (".html", ".htm", ".xhtml"):
        return _reader("html").parts(data)
    if len(text.strip()) > 2 * LONGEST_TEXT:
        raise too_long()
    if ending in (".csv", ".tsv"):
        return _reader("delimited").parts(text)
    return [Section(text)] if ending in CODE else _reader("markdown").parts(text)


def too_long() -> Refused:
    return Refused(_("A document can have %(limit)s characters. Split it.") % {"limit": f"{LONGEST_TEXT:,}"})


def _reader(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


def _is_mail(ending: str, data: bytes) -> bool:
    found = _MAIL_HEADERS.match(data[:65536].removeprefix(b"\xef\xbb\xbf"))
    is_named = ending in (".eml", ".mht", ".mhtml")
    return bool(found and (is_named or re.search(rb"(?im)^(?:mime-version|message-id|received):", found.group())))


def _office(data: bytes) -> Iterator[Part]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        folders = {name.partition("/")[0] for name in archive.namelist()}
        if not (reader := next((_OFFICE[each] for each in _OFFICE if each in folders), None)):
            raise _unknown()
        if sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
            raise Refused(_("The file unpacks to over %(limit)d MB.") % {"limit": LARGEST_UNPACKED // 10**6})
        yield from _reader(reader).parts(data)
    except Refused:
        raise
    except Exception:  # noqa: BLE001 (a damaged file can raise almost anything in zipfile, lxml or the libraries)
        raise Refused(_("The Office file is damaged. Open it and save it again.")) from None


def _unknown() -> Refused:
    return Refused(
        _("natmem reads photos, PDF, Word, Excel, PowerPoint, e-mail, web pages and text, and this is none of them.")
    )
