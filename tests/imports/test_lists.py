from datetime import UTC, datetime

import pytest

from tests.imports.exports import asides, read, texts

TWO = ["Mei: allergic to nuts", "Mei: likes tea", "Theo: allergic to kiwi"]


@pytest.mark.parametrize(
    "written",
    [
        "# Notes\n## Mei\n- allergic to nuts\n- likes tea\n\n## Theo\nallergic to kiwi",
        "**Mei**\n\n- allergic to nuts\n- likes tea\n\n**Theo:**\n\n- allergic to kiwi",
        "Mei:\n- allergic to nuts\n- likes tea\nTheo:\n- allergic to kiwi",
        "Mei:\nallergic to nuts\nlikes tea\n\nTheo:\nallergic to kiwi",
        "Mei\n* allergic to nuts\n* likes tea\nTheo\n* allergic to kiwi",
        "Mei\nallergic to nuts\nlikes tea\n\nTheo\nallergic to kiwi",
        "Mei\n\tallergic to nuts\n\tlikes tea\nTheo\n\tallergic to kiwi",
        "Mei\n===\nallergic to nuts\n\nlikes tea\n\nTheo\n===\nallergic to kiwi",
        "- Mei\n  - allergic to nuts\n  - likes tea\n- **Theo**\n  - allergic to kiwi",
        "name,note\nMei,allergic to nuts\nMei,likes tea\nTheo,allergic to kiwi",
        "備註;姓名\nallergic to nuts;Mei\nlikes tea;Mei\nallergic to kiwi;Theo",
        "| Who | Fact |\n|---|---|\n| Mei | allergic to nuts |\n| Mei | likes tea |\n| Theo | allergic to kiwi |",
    ],
)
def test_a_memory_keeps_the_name_that_it_stood_under(written):
    assert texts(written) == TWO


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("# Family\n## Mei\n- Health\n  - asthma\n# About me\n- I ski", ["Family: Mei: Health: asthma", "I ski"]),
        ("Mei:\n- has asthma\nI live in Leeds", ["Mei: has asthma", "I live in Leeds"]),
        ("- I have a dog\n  - called Rex", ["I have a dog", "I have a dog: called Rex"]),
        ("**I am allergic to latex**\nI like tea\n**No pork**", ["I am allergic to latex", "I like tea", "No pork"]),
        ("[ ] Flu jab\n- [x] Tetanus jab\n- ~~Vegan~~", ["[ ] Flu jab", "[x] Tetanus jab"]),
        (
            "I like tea\nNote, I own a boat\nIn Leeds, it rains",
            ["I like tea", "Note, I own a boat", "In Leeds, it rains"],
        ),
        ("Note, buy some milk\nLikes green tea", ["Note, buy some milk", "Likes green tea"]),
        (
            "Allergic to latex\nLikes green tea\n\nFacts\nOwns a boat",
            ["Allergic to latex", "Likes green tea", "Owns a boat"],
        ),
        ("Network: Otter-2G\nDoor code: 1234", ["Network: Otter-2G", "Door code: 1234"]),
        ("Name: Mei\nAllergy: nuts\n\nName: Theo\nAllergy: kiwi", ["Mei: Allergy: nuts", "Theo: Allergy: kiwi"]),
        (
            "## Jabs\n| Who | When |\n|-|-|\n| Mei | in May |\n\n- None due",
            ["Jabs: Who: Mei; When: in May", "Jabs: None due"],
        ),
        (
            "2025-03-14 09:00 I took the bus\n2025-03-15 09:00 I walked home with Mei",
            ["2025-03-14 09:00 I took the bus", "2025-03-15 09:00 I walked home with Mei"],
        ),
    ],
)
def test_a_list_loses_nothing(written, expected):
    assert texts(written) == expected


def test_the_member_can_say_what_a_text_is():
    assert texts("Mei: I ski\nBo: I row", read_as="list") == ["Mei: I ski", "Bo: I row"]
    assert texts("Mei: Lunch\nBo: Noon\nJo: Fine", read_as="conversation") == ["Lunch", "Noon", "Fine"]
    assert "No line" in read("- I ski", read_as="conversation")[0].reason


@pytest.mark.parametrize("header", ["Date,Time,Memory", "日期,時間,記憶", "日期,时间,内容"])
def test_a_date_and_a_time_may_have_a_column_each(header):
    times = [each.time for each in read(f"{header}\n2024-03-04,9:15 PM,I ski\n2024-03-05,,I row")]
    assert times == [datetime(2024, 3, 4, 21, 15, tzinfo=UTC), datetime(2024, 3, 5, tzinfo=UTC)]


@pytest.mark.parametrize("dates", [["24/03/60"], ["24/03/01", "24/03/15"], ["99/03/01"]])
def test_a_date_that_may_have_its_year_first_is_asked_about(dates):
    table = "memory,date\n" + "".join(f"I ski,{each.replace('60', '31')}\n" for each in dates)
    assert "year first" in read(table)[0].reason
    assert read(table, date_order="year-first")[0].time.year % 100 == int(dates[0][:2])


@pytest.mark.parametrize("last", ['The screen is 24" wide', 'The screen is 24"', "The screen is wide"])
def test_a_stray_quotation_mark_costs_only_its_row(last):
    stray, *rest = read(f'memory,date\n"I moved,2024-01-01\nI ran,2024-01-02\n{last},2024-01-03\n')
    assert ("line 2" in stray.reason, [each.text for each in rest]) == (True, ["I ran", last])


def test_rightly_quoted_cells_stay_whole():
    table = 'memory,date\n"One, two\nthree ""3""",2024-01-01\n"Bob" is my dog,2024-01-02\n"I ski" ,2024-01-03'
    assert texts(table) == ['One, two\nthree "3"', '"Bob" is my dog', "I ski"]


def test_a_very_long_cell_is_refused_alone_and_for_its_length():
    long, sound = read(f'memory,date\n"{"a, b " * 28_000}",2024-01-01\nI ski,2024-01-02')
    assert ("limit of 4,000" in long.reason, long.name, sound.text) == (True, "export: line 2", "I ski")


def test_a_tables_title_and_unused_columns_are_counted():
    assert asides("Our list\nmemory,mood,weather\nI ski,glad,snow").total() == 3


def test_a_spreadsheets_number_for_a_day_keeps_the_time_beside_it():
    [fact] = read("Date,Time,Memory\n46085,9:15 PM,I take the 8 bus\n")
    assert f"{fact.time:%F %R}" == "2026-03-04 21:15"
