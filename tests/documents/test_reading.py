import random
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from accounts.errors import Refused
from memories.documents import formats, splitting
from tests.documents.files import pdf, photo, reading, saved, word, word_with_text_box

MARKDOWN = "# Boiler\n\n## Reset\n\nHold the red button.\n\nE4 | 水压过低\n\nWarranty\n===\n\nFive years.\n"
HTML = """<!doctype html><title>Tab</title><style>p {}</style><nav>Home</nav><h1>Boiler</h1><h2>Reset</h2><!-- no -->
<p>Hold the <b>red</b>
button.<script>no()</script><table><tr><td>E4<td>水压过低</table>
<h1>Warranty</h1><p hidden>No</p><div>Five years.</div>"""
FILES = {
    "a.md": lambda: MARKDOWN.encode(),
    "gbk.txt": lambda: MARKDOWN.replace("\n", "\r\n").encode("gbk"),
    "utf16.txt": lambda: MARKDOWN.encode("utf-16"),
    "terminal.txt": lambda: MARKDOWN.replace("red", "\x1b[31mred\x1b[0m").encode(),
    "page": lambda: HTML.encode(),
    "misnamed.doc": word,
}
ENGLISH = [
    "The tenant pays the rent on the first working day of each month.",
    "If the boiler shows E4, top up the water until the gauge reads 1.5 bar.",
    "Responsibilities for maintenance are described in Appendix B (see §12.3), unless otherwise agreed.",
    "Call Dr Okonkwo on +44 7700 900123 before 17:30.",
]
CHINESE = [
    "租客应在每月第一个工作日支付租金。",
    "如果锅炉显示故障代码，请补水，直到压力表指向绿色区域。",
    "维修责任另有约定的除外！",
]
TEXTS = {
    "English": " ".join(random.Random(1).choices([*ENGLISH, "\n\n"], k=150)),
    "Chinese": "".join(random.Random(1).choices([*CHINESE, "\n\n"], k=150)),
    "Chinese without punctuation": "锅炉压力表绿色区域" * 150,
    "code": Path(splitting.__file__).read_text(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sections_under_their_headings(name):
    assert [(each.citation("Manual"), each.text) for each in formats.read(name, FILES[name]()).sections] == [
        ("Manual, Boiler › Reset", "Boiler\n\nReset\n\nHold the red button.\n\nE4 | 水压过低"),
        ("Manual, Warranty", "Warranty\n\nFive years."),
    ]


def test_a_text_box_in_word_is_read_once():
    assert [each.text for each in reading("a.docx", word_with_text_box("Mind the step")).sections] == ["Mind the step"]


def test_a_comment_in_code_is_no_heading():
    assert [each.heading for each in reading("a.md", b"# Use\n```\n# comment\nrun()\n```\n").sections] == ["Use"]
    assert [each.heading for each in reading("a.py", b"# comment\nrun()\n").sections] == [""]


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_is_cited_by_its_pages(password):
    sections = reading("a.pdf", pdf("Rent is due", "", "No pets", password=password)).sections
    assert [(each.citation("Lease"), each.text) for each in sections] == [
        ("Lease, p. 1", "Rent is due"),
        ("Lease, p. 3", "No pets"),
    ]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: photo("Rent")[:900], "picture is damaged"),
        (lambda: saved(lambda file: Image.new("1", (11000, 11000)).save(file, "PNG")), "110 million pixels"),
        (lambda: pdf("Rent", password="secret"), "locked with a password"),
        (lambda: pdf("Rent")[:200], "PDF is damaged"),
        (lambda: word()[:500], "Office file is damaged"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1", "older Office file"),
        (lambda: bytes(range(256)), "none of them"),
        (lambda: b" \n", "no text"),
        (lambda: b"word " * 600_001, "3,000,000 characters"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, cause):
    with pytest.raises(Refused, match=cause):
        reading("file", make())


@pytest.mark.parametrize("data", [pdf("Rent is due"), word(), HTML.encode()], ids=["PDF", "Word", "HTML"])
@settings(max_examples=25)
@given(where=st.floats(0, 1), put=st.binary(min_size=1, max_size=6))
def test_a_mutated_file_is_read_or_refused(data, where, put):
    at = int(where * len(data))
    try:
        sections = reading("file", data[:at] + put + data[at + len(put) :]).sections
    except Refused as refusal:
        assert str(refusal)
    else:
        assert all(each.text.encode() and "\0" not in each.text for each in sections)


@pytest.mark.parametrize("kind", TEXTS)
def test_passages_fit_the_embedders_window(real_models, kind):
    embedder, text = real_models.embedder(wait=True), TEXTS[kind]
    # The embedder reads a text that is over its window in several parts.
    parts = [embedder._parts(text[start:end], False) for start, end in splitting.passages(text)]
    assert {len(each) for each in parts} == {1}
    assert max(len(tokens) for [tokens] in parts) > embedder.max_tokens / 2


@pytest.mark.parametrize("kind", TEXTS)
def test_neighbours_overlap_by_ten_to_twenty_percent(kind):
    shares = [(end - after) / (end - start) for (start, end), (after, _) in pairwise(splitting.passages(TEXTS[kind]))]
    assert 0.1 <= min(shares) <= max(shares) <= 0.2


def test_a_passage_ends_with_a_paragraph_where_one_is_in_reach():
    paragraph = " ".join([ENGLISH[0]] * 5)
    assert next(splitting.passages(f"{paragraph}\n\n{paragraph}")) == (0, len(paragraph))


@given(st.lists(st.sampled_from([*ENGLISH, *CHINESE, " " * 900, "\n", "x" * 700]) | st.text(), max_size=30))
def test_passages_cover_every_character_and_move_forward(parts):
    text = "".join(parts)
    spans = list(splitting.passages(text))
    covered = {at for start, end in spans for at in range(start, end)}
    assert all(at in covered for at, character in enumerate(text) if not character.isspace())
    assert all(one[0] < other[0] for one, other in pairwise(spans))
