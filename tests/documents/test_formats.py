"""What each format shows by its layout must reach the text."""

from datetime import datetime
from email.message import EmailMessage

import openpyxl
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from accounts.errors import Refused
from memories.documents import splitting
from memories.documents.formats.columns import Cell, Line, Pages
from memories.documents.formats.pdf import letters
from memories.documents.sections import under_headings
from memories.documents.tables import Table
from tests.documents.files import form, pdf, pdf_in_columns, photo, reading, saved, text, word_of


def run(words, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{words}</w:t></w:r>"


def paragraph(words, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{words if '<' in words else run(words)}</w:p>"


def item(words, list_id, depth=0):
    return paragraph(words, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')


def pattern(key, *levels):
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    inner = "".join(level.format(depth, *each) for depth, each in enumerate(levels))
    own = f'<w:num w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>'
    return f'<w:abstractNum w:abstractNumId="{key}">{inner}</w:abstractNum>{own}'


def test_word_keeps_the_numbers_that_it_shows():
    numbering = pattern(1, ("upperRoman", "Article %1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"))
    numbering += pattern(2, ("chineseCountingThousand", "第%1条"))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="12"/></w:lvlOverride>'
    numbering += f'<w:num w:numId="3"><w:abstractNumId w:val="2"/>{restart}</w:num>'
    styles = '<w:style w:styleId="A"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    body = [item("Rent", 1), item("Day", 1, 1), item("Cash", 1, 2), item("Card", 1, 2), item("租金", 2)]
    body += [paragraph("Pets", '<w:pStyle w:val="A"/>'), item("Dogs", 1, 1), item("押金", 3), item("水电", 3)]
    assert text("a", word_of("".join(body), numbering=numbering, styles=styles)).split("\n\n") == [
        *("Article I Rent", "I.1 Day", "(a) Cash", "(b) Card", "第一条 租金"),
        *("Article II Pets", "II.1 Dogs", "第十二条 押金", "第十三条 水电"),
    ]


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (run("10") + run("-6", '<w:vertAlign w:val="superscript"/>'), "10⁻⁶"),
        (run("1") + run("st", '<w:vertAlign w:val="superscript"/>'), "1st"),
        (run("B") + run("12", '<w:vertAlign w:val="subscript"/>'), "B₁₂"),
        (
            run("7", "<w:strike/>") + run("0 ", "<w:strike/>") + run("80", '<w:strike w:val="0"/>'),
            "[struck out: 70] 80",
        ),
        (f"<w:del>{run('70')}</w:del><w:ins>{run('80')}</w:ins>{run('90', '<w:vanish/>')}", "80"),
        (run("Pay 5") + '<w:r><w:footnoteReference w:id="2"/></w:r>', "Pay 5 [note: In cash]"),
        (f"{run('40')}<w:r><w:txbxContent>{paragraph('7')}{paragraph('3')}</w:txbxContent></w:r>", "40\n\n7\n\n3"),
        ("<m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>", "(1)/(2)"),
        ("<w:r><w:checkBox><w:checked/></w:checkBox></w:r>" + run(" Nuts"), "[x] Nuts"),
    ],
)
def test_a_paragraph_in_word(inside, expected):
    notes = f'<w:footnote w:id="2">{paragraph("In cash")}</w:footnote>'
    assert text("a", word_of(paragraph(inside), footnotes=notes)) == expected


def test_word_keeps_merged_cells_and_the_letterhead():
    def row(*cells):
        inner = "".join(f"<w:tc><w:tcPr>{look}</w:tcPr>{paragraph(words)}</w:tc>" for words, look in cells)
        return f"<w:tr>{inner}</w:tr>"

    rows = row(("Day", ""), ("Club", "")) + row(("Mon", '<w:vMerge w:val="restart"/>'), ("Judo", ""))
    rows += row(("", "<w:vMerge/>"), ("Choir", ""))
    data = word_of(f"<w:tbl>{rows}</w:tbl>", header1=paragraph("Elm School"), footer1=paragraph("Page 1 of 2"))
    assert text("a", data) == "Day | Club\nMon | Judo\nMon | Choir\n\nElm School"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>Now <s>70</s>80, 4<sup>2</sup>, 2<sup>n</sup>", "Now [struck out: 70] 80, 4², 2^(n)"),
        ('<p style="text-decoration: line-through">70<p>80', "[struck out: 70]\n\n80"),
        ('Name <input value="Mei"> PIN <input type=password value=1>', "Name Mei PIN"),
        ("<input type=checkbox checked>Nuts <input type=checkbox>Eggs", "[x] Nuts [ ] Eggs"),
        ("Size <select><option>S<option selected>M</select><textarea>Soon</textarea>", "Size M Soon"),
        ("<button aria-expanded=false aria-controls=a>Dogs</button><div id=a hidden>Yes</div>", "Dogs\n\nYes"),
        ('<h3>Cats?</h3><div style="display:none">No</div><div hidden>Error</div>', "Cats?\n\nNo"),
        ('<ol start="4"><li><p>Rent</p><li>Pets</ol>', "4. Rent\n\n5. Pets"),
        (
            "<table><tr><th rowspan=2>Room<th colspan=2>Wifi<tr><th>Name<th>Code<tr><td>Den<td><td><p>71</table>",
            "Room | Wifi Name | Wifi Code\nDen | - | 71",
        ),
        ("<table><tr><td><h1>News</h1><p>One<p>Two</table>", "News\n\nOne\n\nTwo"),
    ],
)
def test_a_web_page(page, expected):
    assert text("a.html", page) == expected


@pytest.mark.parametrize(
    ("words", "declared", "actual"),
    [("Příliš žluťoučký", "windows-1250", "cp1250"), ("朱镕基", "gb2312", "gbk"), ("café", "iso-8859-1", "utf-8")],
)
def test_a_page_is_read_in_its_character_set(words, declared, actual):
    assert (
        text("a", f'<meta http-equiv=Content-Type content="text/html; charset={declared}">{words}'.encode(actual))
        == words
    )


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("Viele Grüße", "cp1252"), ("a informação", "cp1252"), ("A和B", "gbk"), ("用wifi上网", "gbk")],
)
def test_accents_side_by_side_are_not_taken_for_chinese(words, encoding):
    assert text("a.txt", words.encode(encoding)) == words


def test_a_form_has_its_values_beside_their_labels():
    page = "Name:) Tj 250 0 Td (Born:) Tj -250 -50 Td (Allergies) Tj 20 -80 Td (Swims) Tj 100 0 Td (Cycles"
    data = form(
        page,
        ((350, 695, 450, 712), {"V": "2 May"}),
        ((100, 695, 250, 712), {"V": "王梅"}),
        ((50, 625, 250, 645), {"V": "Nuts"}),
        ((55, 568, 66, 580), {"FT": "/Btn", "V": "/Yes", "AS": "/Yes"}),
        ((155, 568, 166, 580), {"FT": "/Btn"}),
        ((400, 100, 500, 120), {"V": "7B", "TU": "Class"}),
        ((400, 50, 500, 70), {"Subtype": "/FreeText", "Contents": "Paid"}),
    )
    assert [" ".join(line.split()) for line in text("a", data).split("\n")] == [
        *("Name: 王梅 Born: 2 May", "Allergies Nuts", "[x] Swims [ ] Cycles", "Class: 7B", "Paid")
    ]


def test_a_pdf_keeps_its_powers():
    assert text("a", pdf("Take 10) Tj /F 8 Tf 5 Ts (12) Tj /F 12 Tf 0 Ts ( of 34")) == "Take 10¹² of 34"


def test_radicals_become_their_characters():
    assert letters.tidied("⻓⻔⻋⻢⻩⻰⺠⼈⻝⻘⻥⻜") == "长门车马黄龙民人食青鱼飞"


CELL = st.sampled_from(["", "7", "Mei Lin", "每月三千元", "A longer remark, with 12.5 in it. " * 20])


@settings(max_examples=30)
@given(st.integers(2, 25).flatmap(lambda width: st.lists(st.lists(CELL, min_size=width, max_size=width), max_size=12)))
def test_each_cell_is_under_its_heading_in_one_passage(rows):
    rows = [[cell and f"r{at}c{column} {cell}" for column, cell in enumerate(row)] for at, row in enumerate(rows)]
    header = [f"h{column}" for column in range(max(map(len, rows), default=2))]
    found = set()
    for section in under_headings([Table([header, *rows])]):
        assert len(list(splitting.passages(section.text))) == 1 or "\n" not in section.text
        for part in section.text.split("\n\n"):
            top, *lines = (line.split(" | ") for line in part.split("\n"))
            found |= {(name, cell.split()[0]) for line in lines for name, cell in zip(top, line, strict=True)}
    assert {(header[at], cell.split()[0]) for row in rows for at, cell in enumerate(row) if cell} <= found


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Item | Cost\n:--|--:\nTea | 1,50\n|| 2 |"),
        ("a.csv", 'Item,Cost\r\nTea,"1,50"\r\n\r\n,2\r\n'),
        ("a.csv", "\ufeffItem;Cost;\nTea;1,50;\n;2;"),
        ("a.csv", "sep=;\nItem;Cost\nTea;1,50\n;2"),
        ("a.tsv", "Item\tCost\nTea\t1,50\n\t2"),
    ],
)
def test_a_table_in_text(name, content):
    assert text(name, content) == "Item | Cost\nTea | 1,50\n- | 2"


def test_the_header_is_found_under_a_title_and_over_two_rows():
    assert text("a.csv", "Bills,\nItem,Cost\nTea,1") == "Bills\n\nItem | Cost\nTea | 1"
    assert text("a.csv", ",Mei,,Jo,\nDay,In,Out,In,Out\nMon,9,5,8,4").startswith(
        "Day | Mei In | Mei Out | Jo In | Jo Out\n"
    )


def test_a_stray_quote_is_refused_by_its_line():
    with pytest.raises(Refused, match="line 2"):
        text("a.csv", 'Item,Cost\n"Tea,1\nJam,2\nOil,3\n')


def test_a_spreadsheet_is_read_as_it_is_shown():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Bills"
    rows = [["Our flat"], ["Due", "Sum", "Rise", "Code"], [datetime.fromisoformat("2027-03-04"), 12.5, 0.07, 42]]
    for row in [*rows, [], ["Who", "Owes"], ["Mei", "=B3/2"]]:
        sheet.append(row)
    for place, shown in {"B3": '"£"#,##0.00', "C3": "0%", "D3": "0000"}.items():
        sheet[place].number_format = shown
    sheet["A6"].font = Font(strike=True)
    book.create_sheet("Old").append(["Secret"])
    book["Old"].sheet_state = "hidden"
    assert text("a", saved(book.save)).split("\n\n") == [
        *("Bills", "Our flat", "Due | Sum | Rise | Code\n2027-03-04 | £12.50 | 7% | 0042"),
        "Who | Owes\n[struck out: Mei] | =B3/2",
    ]


def test_slides_are_cited_by_number_and_title():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Trip"
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Pupils", [31])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 900, 9, 9, figures)
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Bus 4\v9 am"
    slide.notes_slide.notes_text_frame.text = "Bring boots"
    [section] = reading("a", saved(deck.save)).sections
    assert section.citation("Deck") == "Deck, p. 2, Trip"
    assert section.text == "Trip\n\nBus 4\n9 am\n\n- | Pupils\nMay | 31\n\nBring boots"


def test_a_mail_is_read_with_its_attachments():
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "王老师 <w@example.org>", "ada@example.org", "春游"
    mail.set_content("See the other version.")
    mail.add_alternative("<p>周五出发</p>", subtype="html", charset="gbk")
    mail.add_attachment(pdf("Bring boots"), "application", "pdf", filename="list.pdf")
    mail.add_attachment(photo("Map"), "image", "jpeg", filename="map.jpg")
    assert [(each.citation("Mail"), each.text) for each in reading("a", mail.as_bytes()).sections] == [
        ("Mail, 春游", "From: 王老师 <w@example.org>\nTo: ada@example.org\nSubject: 春游"),
        ("Mail, 春游", "周五出发"),
        ("Mail, p. 1, list.pdf", "Bring boots"),
        ("Mail, 春游", "[The attachment map.jpg was not read. Add it by itself.]"),
    ]


def test_a_page_saved_as_mhtml_is_read_as_a_page():
    page = EmailMessage()
    page["From"] = "<Saved by Blink>"
    page.set_content("<h1>Café</h1><p>Open at nine.", subtype="html", cte="quoted-printable")
    page.add_related("p { color: red }", subtype="css")
    assert text("a", page.as_bytes()) == "Café\n\nOpen at nine."


HEADER = ["Pupil", "Swims on", "Locker"]
PUPILS = [[f"Pupil {chr(65 + number % 26)}", "Friday", str(400 + number)] for number in range(60)]


@pytest.mark.parametrize("again", [[], [HEADER]], ids=["header once", "header on each page"])
def test_every_passage_of_a_pdfs_table_has_its_header_also_on_the_next_page(again):
    first, second = [["Swimming list"], HEADER, *PUPILS[:40], ["Page 1"]], [*again, *PUPILS[40:], ["Bring a towel."]]
    sections = reading("a.pdf", pdf_in_columns(first, second)).sections
    with_rows = [each for each in sections if "Friday" in each.text]
    assert all(each.text.count("Pupil | Swims on | Locker\n") == 1 for each in with_rows)
    assert all(len(list(splitting.passages(each.text))) == 1 for each in with_rows) and len(with_rows) > 4
    lines = [line for each in sections for line in each.text.split("\n") if line and line != " | ".join(HEADER)]
    rows = [" | ".join(row) for row in PUPILS]
    assert lines == ["Swimming list", *rows[:40], "Page 1", *rows[40:], "Bring a towel."]


def test_a_pdfs_table_keeps_its_empty_cells_and_wrapped_lines_and_ends_at_the_next_table():
    rows = [["", "Mon", "Tue"], ["Mia", "2", "3"], ["Leo", "", "4"], ["Ivy", "5", "off, for the"], ["", "", "dentist"]]
    prices = [["Item", "Size", "Price"], *(["Cap", "M", str(price)] for price in (7, 8, 9))]
    read = text("a.pdf", pdf_in_columns([*rows, ["Prices"], *prices]))
    assert "- | Mon | Tue\nMia | 2 | 3\nLeo | - | 4\nIvy | 5 | off, for the dentist\n\nPrices\n\nItem | Size" in read


def test_a_first_cell_that_wraps_stays_in_its_row():
    def line(top, *cells):
        return Line(" ".join(each[0] for each in cells), [Cell(*each) for each in cells], top, top + 10)

    lines = [line(0, ("Club", 0, 20), ("Fee", 50, 70))]
    for top, fee in ((15, "5"), (40, "6"), (65, "7")):
        lines += [line(top, ("Chess", 0, 25)), line(top + 10, ("club", 0, 20)), line(top, (fee, 50, 55))]
    [section] = Pages().sections([*lines, line(700, ("2", 50, 55))], 1)
    assert section.text == "Club | Fee\nChess club | 5\nChess club | 6\nChess club | 7\n\n2"


def test_short_cells_at_the_left_of_a_wide_column_belong_to_its_centred_heading():
    header = Line("", [Cell("Day", 0, 20), Cell("Notes", 300, 330), Cell("Fee", 580, 600)])
    row = Line("", [Cell("Mon", 0, 25), Cell("None", 40, 70), Cell("5", 590, 600)])
    [section] = Pages().sections([header, row, row, Line("", row.cells[:2])], 1)
    assert section.text == "Day | Notes | Fee\nMon | None | 5\nMon | None | 5\nMon | None | -"


def test_a_row_of_figures_is_never_taken_for_a_header():
    assert "|" not in text("a.pdf", pdf_in_columns(PUPILS[:6]))


@pytest.mark.parametrize("first", ["1.", "Name:", "a\\)", "-"])
def test_a_list_or_a_form_in_a_pdf_is_no_table(first):
    assert "|" not in text("a.pdf", pdf_in_columns([[first, "Shut the gate"]] * 5))
