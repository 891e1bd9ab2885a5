"""Small files of each format, made on the spot."""

import io
import zipfile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject, StreamObject, TextStringObject

from memories.documents import formats
from memories.documents.formats import inside


def saved(save):
    output = io.BytesIO()
    save(output)
    return output.getvalue()


def reading(name, data):
    """In this process, which is quicker."""
    return formats.gathered(inside.read(name, data), data)


def text(name, data):
    return "\n\n".join(each.text for each in reading(name, data.encode() if isinstance(data, str) else data).sections)


def named(**entries):
    values = {key: NameObject(value) if type(value) is str else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def pdf(*pages, password=None):
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), StreamObject()
        page[NameObject("/Resources")] = named(
            Font=named(F=named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    return saved(writer.write)


def picture(*lines, size=(500, 160)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).multiline_text((20, 20), "\n".join(lines), "black", ImageFont.load_default(24), spacing=16)
    return image


def photo(*lines, kind="JPEG", **options):
    return saved(lambda output: picture(*lines).save(output, kind, **options))


def scanned_pdf(*lines):
    return photo(*lines, kind="PDF")


def joined(*files, stamp=None):
    writer = PdfWriter()
    for data in files:
        writer.append(io.BytesIO(data))
    if stamp:
        writer.pages[-1].merge_translated_page(PdfReader(io.BytesIO(pdf(stamp))).pages[0], -30, -690)
    return saved(writer.write)


def form(text, *fields):
    """The text begins at 50, 700. A field is its box and its entries."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(text)))
    added = ArrayObject()
    for number, (box, entries) in enumerate(fields):
        usual = {"Type": "/Annot", "Subtype": "/Widget", "FT": "/Tx", "T": f"field{number}"}
        texts = {key: TextStringObject(each) if each[0] != "/" else each for key, each in (usual | entries).items()}
        if state := entries.get("AS"):
            texts["AP"] = named(N=named(**{state[1:]: writer._add_object(StreamObject())}))
        added.append(writer.add_annotation(0, named(Rect=RectangleObject(box), **texts)).indirect_reference)
    writer.root_object[NameObject("/AcroForm")] = named(Fields=added)
    return saved(writer.write)


def word_of(body, **parts):
    """Each part is the XML inside its root."""

    def write(output):
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, xml in (parts | {"document": f"<w:body>{body}</w:body>"}).items():
                archive.writestr(f"word/{name}.xml", f"<w:{name} {nsdecls('w', 'm')}>{xml}</w:{name}>")

    return saved(write)


def word():
    document = docx.Document()
    document.add_heading("Boiler", 1)
    document.add_heading("Reset", 2)
    document.add_paragraph("Hold the red button.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("E4", "水压过低"), strict=True):
        cell.text = text
    document.add_heading("Warranty", 1)
    document.add_paragraph("Five years.")
    return saved(document.save)


def word_with_text_box(text):
    box = f"<w:txbxContent><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:txbxContent>"
    names = f'{nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    document = docx.Document()
    document.add_paragraph().add_run().element.append(
        parse_xml(f"<mc:AlternateContent {names}>{both}</mc:AlternateContent>")
    )
    return saved(document.save)


def pdf_in_columns(*pages, lefts=(50, 200, 350)):
    """Each page is a list of lines, and each line a list of cells."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(*[""] * len(pages))))
    for page, lines in zip(writer.pages, pages, strict=True):
        cells = [
            (left, 770 - 15 * at, cell)
            for at, line in enumerate(lines)
            for left, cell in zip(lefts, line, strict=False)
        ]
        content = StreamObject()
        content.set_data("".join(f"BT /F 11 Tf {x} {y} Td ({cell}) Tj ET\n" for x, y, cell in cells if cell).encode())
        page.replace_contents(content)
    return saved(writer.write)
