"""Small PDF and Word files, made on the spot."""

import io

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def saved(save):
    output = io.BytesIO()
    save(output)
    return output.getvalue()


def named(**entries):
    values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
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


def scanned_pdf():
    return saved(lambda output: Image.new("L", (60, 80), 200).save(output, "PDF"))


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
