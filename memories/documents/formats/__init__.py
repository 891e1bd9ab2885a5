"""Turns a file into sections, in a process of its own. The server never loads the formats' libraries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Refused
from jobs import apart
from memories.documents.formats import inside
from memories.documents.sections import Section

LARGEST_FILE = 50_000_000
READING = apart.Cap(megabytes=1000, seconds=60)
RECOGNISING_A_PAGE = apart.Cap(megabytes=2000, seconds=180)


@dataclass
class Reading:
    sections: list[Section] = field(default_factory=list)
    # Those that are pictures, and await text recognition. A photo is page 1.
    pages: list[int] = field(default_factory=list)
    # What to recognise them in: a PDF, or a photo as a JPEG with nothing but its pixels.
    scan: bytes = b""
    digest: str = ""

    @property
    def photo(self) -> bytes:
        return self.scan if self.scan.startswith(b"\xff\xd8") else b""


def read(name: str, data: bytes) -> Reading:
    if len(data) > LARGEST_FILE:
        raise Refused(too_large())
    return gathered(apart.results(inside.read, name, data, cap=READING), data)


def gathered(results: Iterator[Any], data: bytes) -> Reading:
    reading = Reading(digest=sha256(data).hexdigest())
    for kind, value in results:
        if kind == "section":
            reading.sections.append(Section(*value))
        elif kind == "page":
            reading.pages.append(value)
        else:
            reading.scan = bytes.fromhex(value)
    if not reading.sections and not reading.pages:
        raise Refused(_("The file holds no text."))
    reading.scan = reading.scan or (data if reading.pages else b"")
    return reading


def recognise(scan: bytes, pages: Sequence[int]) -> Iterator[list[Section]]:
    """The sections of each page: none if it gave nothing that it does not also have as typed text."""
    cap = apart.Cap(RECOGNISING_A_PAGE.megabytes, RECOGNISING_A_PAGE.seconds * len(pages))
    return ([Section(*each) for each in page] for page in apart.results(inside.recognise, scan, list(pages), cap=cap))


def too_large() -> str:
    return _("The file is over the limit of %(limit)d MB.") % {"limit": LARGEST_FILE // 10**6}
