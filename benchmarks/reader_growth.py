"""The processor time that each reader takes for ten times the input. It ends non-zero if one takes over 15 times.

The readers run in this process, since the start of their own would hide how they grow.
"""

import io
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from email.message import EmailMessage

import django
import openpyxl
import pptx

SMALL, ROUNDS, WORST = 400, 3, 15
Rows = list[list[str]]


def rows(count: int) -> Rows:
    return [[f"Pupil {number}", "swims on Friday", str(number)] for number in range(count)]


def lines(pattern: str, table: Rows, top: str = "") -> bytes:
    return (top + "".join(pattern.format(*row) for row in table)).encode()


def documents() -> dict[str, Callable[[Rows], bytes]]:
    from tests.documents.files import pdf_in_columns, saved, word_of

    def sheet(table: Rows) -> bytes:
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        return saved(book.save)

    def slides(table: Rows) -> bytes:
        deck = pptx.Presentation()
        for at in range(0, len(table), 20):
            body = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1]
            body.text = lines("{} {} {}\n", table[at : at + 20]).decode()
        return saved(deck.save)

    def page(table: Rows) -> bytes:
        return lines("<tr><td>{}<td>{}<td>{}", table, "<html><table>")

    def mail(table: Rows) -> bytes:
        message = EmailMessage()
        message.set_content(page(table).decode(), subtype="html")
        return bytes(message)

    return {
        "a.txt": lambda table: lines("{} {} {}.\n\n", table),
        "a.md": lambda table: lines("| {} | {} | {} |\n", table, "| A | B | C |\n|-|-|-|\n"),
        "a.csv": lambda table: lines("{},{},{}\n", table),
        "a.html": page,
        "a.eml": mail,
        "a.docx": lambda table: word_of(lines("<w:p><w:r><w:t>{} {} {}</w:t></w:r></w:p><w:p/>", table).decode()),
        "a.xlsx": sheet,
        "a.pptx": slides,
        "a.pdf": lambda table: pdf_in_columns(*(table[at : at + 40] for at in range(0, len(table), 40))),
    }


def imports() -> dict[str, Callable[[Rows], object]]:
    from tests.imports import exports

    def talk(export: Callable[..., object]) -> Callable[[Rows], object]:
        return lambda table: export(*map(" ".join, table))

    telegram = '<div class="message default" id="message{2}"><div class="body"><div class="text">{1}</div></div></div>'
    gemini = (
        '<div class="outer-cell"><div class="mdl-grid"><div class="header-cell">Gemini</div>'
        '<div class="content-cell">Prompted {}<br>Mar 3, 2025, 9:30:00 PM UTC<br><p>{}</p></div></div></div>'
    )
    return {
        "ChatGPT": talk(lambda *texts: [exports.chatgpt("a", *texts)]),
        "Claude": talk(lambda *texts: [exports.claude("a", *texts)]),
        "Open WebUI": talk(lambda *texts: [exports.open_webui("a", *texts)]),
        "SillyTavern": talk(exports.sillytavern),
        "OpenAI messages": talk(exports.openai),
        "ShareGPT": talk(exports.sharegpt),
        "Transcript": talk(exports.transcript),
        "Copied page": lambda table: lines("You said:\n{}\nChatGPT said:\n{}\n", table),
        "WhatsApp": lambda table: lines("24/03/2025, 10:12 - Ada: {} {}\n", table),
        "QQ": lambda table: lines("2025-03-24 10:12:00 Ada\n{} {}\n\n", table),
        "Telegram's HTML": lambda table: lines(telegram, table, "<html>"),
        "Gemini's HTML": lambda table: lines(gemini, table, "<html>"),
        "mem0": lambda table: {"results": [{"memory": " ".join(row)} for row in table]},
        "Table of memories": lambda table: lines("{},{}\n", table, "name,memory\n"),
        "List": lambda table: lines("## {}\n- {}\n", table),
    }


def personas() -> dict[str, Callable[[Rows], bytes]]:
    def card(table: Rows) -> bytes:
        book = {"entries": [{"keys": row[:1], "content": row[1]} for row in table]}
        return json.dumps({"name": "Orla", "description": "", "character_book": book}).encode()

    return {"Card": card, "YAML": lambda table: lines("- keys: [{}]\n  text: {}\n", table, "name: Orla\nlore:\n")}


def growth(make: Callable[[Rows], object], read: Callable[[object], list[object]]) -> tuple[float, float]:
    def seconds(data: object) -> float:
        began = time.process_time()
        assert read(data)
        return time.process_time() - began

    small, large = make(rows(SMALL)), make(rows(10 * SMALL))
    pairs = [(seconds(small), seconds(large)) for _ in range(ROUNDS)]
    least_small, least_large = map(min, zip(*pairs, strict=True))
    return least_large / least_small, least_large


def main() -> None:
    from imports.files import File, Walk
    from imports.readers.context import Context
    from memories.documents.formats import inside
    from personas import parsing
    from tests.imports.exports import as_bytes

    def walk(data: bytes) -> list[object]:
        found = Walk(Context("Ada")).read(File("export", lambda: io.BytesIO(data)))
        return [item for _format, item in found if not hasattr(item, "reason")]

    readers = {
        name: (make, lambda data, name=name: list(inside.read(name, data))) for name, make in documents().items()
    }
    readers |= {name: (lambda table, make=make: as_bytes(make(table)), walk) for name, make in imports().items()}
    readers |= {name: (make, lambda data: list(parsing.parse(data))) for name, make in personas().items()}
    ratios = []
    for name, (make, read) in readers.items():
        ratio, seconds = growth(make, read)
        ratios.append(ratio)
        print(f"{name:20}{ratio:5.1f} times, {seconds:5.2f} s", flush=True)
    sys.exit(max(ratios) > WORST)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(NATMEM_DATA_DIR=f"{folder}/data", DJANGO_SETTINGS_MODULE="natmem_site.settings")
        django.setup()
        main()
