"""A PDF's text, a page at a time."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator

from django.utils.translation import gettext as _
from pypdf import PdfReader

from accounts.errors import Refused
from memories.documents.sections import Section
from memories.language.script import HAN

MOST_PAGES = 3000
# A scan often carries a page number, or the scanner app's name, as text.
FEWEST_LETTERS = 30
_BROKEN_CHINESE_LINE = re.compile(rf"(?<=[{HAN}，、])[ ]?\n(?=[{HAN}])")
# Ligatures, and the radicals that some fonts give for whole characters.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def sections(data: bytes) -> Iterator[Section]:
    try:
        yield from _pages(PdfReader(io.BytesIO(data)))
    except Refused:
        raise
    except Exception:  # noqa: BLE001 (a damaged file can raise almost anything in pypdf)
        raise Refused(_("The PDF is damaged or incomplete. Download or save it again.")) from None


def _pages(reader: PdfReader) -> Iterator[Section]:
    # Many are encrypted only to forbid printing, and open without a password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refused(_("This PDF is locked with a password. Save a copy without one, and add that."))
    if len(reader.pages) > MOST_PAGES:
        raise Refused(_("A PDF can have %(limit)s pages. Split it.") % {"limit": f"{MOST_PAGES:,}"})
    has_text = False
    for number, page in enumerate(reader.pages, 1):
        text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found.group()), page.extract_text())
        letters = len("".join(filter(str.isalpha, text)).encode())
        if letters >= FEWEST_LETTERS or (letters and not len(page.images)):
            has_text = True
        yield Section(_BROKEN_CHINESE_LINE.sub("", text), page=number)
    if not has_text:
        raise Refused(
            _("This PDF is scanned: its pages are pictures, with no text. Run text recognition (OCR) on it first.")
        )
