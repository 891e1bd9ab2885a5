"""Turns a file into sections. PDF, Word and HTML are known by their content, and other text is read as Markdown."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents.decoding import as_text, is_binary, storable, without_colours
from memories.documents.formats import markdown
from memories.documents.sections import Section

LARGEST_FILE = 50_000_000
LONGEST_TEXT = 3_000_000
# In these, a line that starts with # is a comment and no heading.
CODE = {".py", ".sh", ".rb", ".pl", ".r", ".yaml", ".yml", ".toml", ".ini", ".conf", ".cfg", ".ps1", ".csv"}
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|meta)\b", re.I | re.S)
_OLE = b"\xd0\xcf\x11\xe0"


def read(name: str, data: bytes) -> list[Section]:
    if len(data) > LARGEST_FILE:
        raise Refused(too_large())
    sections, length = [], 0
    for section in _sections(PurePath(name).suffix.lower(), data):
        if text := storable(section.text).strip():
            sections.append(replace(section, text=text, heading=storable(section.heading)))
        if (length := length + len(text)) > LONGEST_TEXT:
            raise Refused(_("A document can have %(limit)s characters. Split it.") % {"limit": f"{LONGEST_TEXT:,}"})
    if not sections:
        raise Refused(_("The file holds no text."))
    return sections


def too_large() -> str:
    return _("The file is over the limit of %(limit)d MB.") % {"limit": LARGEST_FILE // 10**6}


def _sections(ending: str, data: bytes) -> Iterable[Section]:
    # Their libraries would add to the time and memory of every start.
    from memories.documents.formats import html, pdf, word

    if re.match(rb"\s*%PDF-", data) or (ending == ".pdf" and b"%PDF-" in data[:1024]):
        return pdf.sections(data)
    if data.startswith(b"PK\x03\x04"):
        return word.sections(data)
    if data.startswith((_OLE, b"{\\rtf")):
        raise Refused(_("This is an older Office file, or one with a password. Save it as DOCX or PDF, without one."))
    text = without_colours(as_text(io.BytesIO(data)).read()).rstrip("\x1a")
    if is_binary(text[:4096]):
        raise Refused(_("natmem reads Markdown, text, PDF, Word (DOCX) and HTML, and this is none of them."))
    if _HTML.match(text[:4096]) or ending in (".html", ".htm", ".xhtml"):
        return html.sections(text)
    return [Section(text)] if ending in CODE else markdown.sections(text)
