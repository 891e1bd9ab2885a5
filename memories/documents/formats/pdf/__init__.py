"""A PDF's text, a page at a time, and which of its pages are pictures."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from django.utils.translation import gettext as _
from pypdfium2 import raw

from accounts.errors import Refused
from memories.documents.formats import columns
from memories.documents.formats.inside import Part, PicturePage
from memories.documents.formats.pdf import forms, letters

MOST_PAGES = 3000
MOST_PICTURE_PAGES = 500
# Of a page. A smaller picture is a logo.
LEAST_PICTURE = 0.1
# In bytes. A picture with more text over it is a background, or has been recognised already. A stamp has less.
LONGEST_STAMP = 400
# What a font gives when it does not say which characters its shapes are.
_GIBBERISH = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def parts(data: bytes) -> Iterator[Part]:
    try:
        yield from _pages(opened(data))
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Refused(_("This PDF is locked with a password. Save a copy without one, and add that.")) from None
        raise Refused(_("The PDF is damaged or incomplete. Download or save it again.")) from None


def opened(data: bytes) -> Any:
    document = pdfium.PdfDocument(data)
    document.init_forms()
    return document


def typed(document: Any, page: Any) -> list[columns.Line]:
    with closing(page.get_textpage()) as text:
        characters = letters.characters(text)
        if letters.unmapped(text, characters) + len(_GIBBERISH.findall("".join(characters))) > len(characters) / 3:
            return []
        forms.fill_in(characters, text, page, document.formenv)
        return letters.lines(text, characters)


def _pages(document: Any) -> Iterator[Part]:
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise Refused(_("Only Adobe Reader can show this form. Print it to a new PDF there, and add that."))
    if len(document) > MOST_PAGES:
        raise Refused(_("A PDF can have %(limit)s pages. Split it.") % {"limit": f"{MOST_PAGES:,}"})
    pictures, pages = 0, columns.Pages(letters.tidied)
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page:
            yield from (sections := pages.sections(typed(document, page), number))
            # Letters can also be drawn as outlines.
            if _has_unread_picture(page) if sections else raw.FPDFPage_CountObjects(page):
                if (pictures := pictures + 1) > MOST_PICTURE_PAGES:
                    limit = {"limit": MOST_PICTURE_PAGES}
                    raise Refused(_("A PDF can have %(limit)d pages that are pictures. Split it.") % limit)
                yield PicturePage(number)


def _has_unread_picture(page: Any) -> bool:
    boxes = [each.get_bounds() for each in page.get_objects(max_depth=1) if _is_picture(page, each)]
    with closing(page.get_textpage()) as text:
        bare = [box for box in boxes if len(text.get_text_bounded(*box).encode()) <= LONGEST_STAMP]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bare)
    return area >= LEAST_PICTURE * page.get_width() * page.get_height()


def _is_picture(page: Any, drawn: Any) -> bool:
    if drawn.type == raw.FPDF_PAGEOBJ_FORM:
        return any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=drawn))
    return drawn.type == raw.FPDF_PAGEOBJ_IMAGE
