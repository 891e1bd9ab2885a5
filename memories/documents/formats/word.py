"""Word's DOCX: paragraphs and tables in their order, under the headings that its styles mark."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents.sections import Section, under_headings

LARGEST_UNPACKED = 200_000_000
_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])", re.I)
# Moved text is also kept at its old place, and a text box a second time for older versions of Word.
_REPEATED = "ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback']"


def sections(data: bytes) -> list[Section]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if not any(name.startswith("word/") for name in archive.namelist()):
            raise Refused(_("natmem reads Markdown, text, PDF, Word (DOCX) and HTML, and this is none of them."))
        if sum(entry.file_size for entry in archive.infolist()) > LARGEST_UNPACKED:
            raise Refused(_("The Word file unpacks to over %(limit)d MB.") % {"limit": LARGEST_UNPACKED // 10**6})
        return list(under_headings(_blocks(docx.Document(io.BytesIO(data)))))
    except Refused:
        raise
    except Exception:  # noqa: BLE001 (a damaged file can raise almost anything in zipfile, lxml or python-docx)
        raise Refused(_("The Word file is damaged. Open it in Word and save it again.")) from None


def _blocks(document: Any) -> Iterator[tuple[int, str]]:
    styles = {style.style_id: style for style in document.styles}

    @cache
    def level_of(style_id: str) -> int:
        style = styles.get(style_id)
        for _depth in range(10):
            if style is None:
                break
            if found := _HEADING_STYLE.fullmatch(style.name or ""):
                return int(found[1])
            style = getattr(style, "base_style", None)
        return 0

    # The XML is read directly: python-docx passes over content controls and tracked insertions.
    for block in document.element.body.xpath(
        ".//w:p[not(ancestor::w:tr or ancestor::w:p)] | .//w:tr[not(ancestor::w:tr)]"
    ):
        if block.tag.endswith("}tr"):
            yield 0, " | ".join(" ".join(map(_text, cell.xpath(".//w:p"))) for cell in block.xpath("./w:tc"))
        else:
            outline = [int(level) + 1 for level in block.xpath("./w:pPr/w:outlineLvl/@w:val") if int(level) < 9]
            yield outline[0] if outline else level_of(block.style), _text(block)


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(f".//w:r[not({_REPEATED})]"))
