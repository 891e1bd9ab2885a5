import pytest

from imports import erasing, export, uploads
from tests.imports.exports import bring, chatgpt, counts, finish, open_webui, preview
from tests.support.people import tables_holding

GROUP = "".join(
    f"14/03/2025, 18:0{minute} - {line}\n"
    for minute, line in enumerate(["Mum ❤️: I am diabetic", "Addie: I keep bees", "Mum ❤️: Lovely"])
)
ACCOUNTS = {"results": [{"memory": "Has gout", "user_id": "u1"}, {"memory": "Keeps bees", "user_id": "u2"}]}


def speakers_stored(person):
    talks = person.call("GET", "/conversations")["items"]
    return [each["name"] or "" for talk in talks for each in person.log(talk["id"])]


def facts(person):
    return [each["text"] for each in person.memories(kind="fact")]


def test_the_preview_shows_speakers_and_first_lines_and_the_database_holds_neither(ada):
    run = preview(ada, GROUP)
    assert [(each["name"], each["count"]) for each in run["speakers"]] == [("Mum ❤️", 2), ("Addie", 1)]
    assert [(each["speaker"], each["text"]) for each in run["sample"][:2]] == [
        ("Mum ❤️", "I am diabetic"),
        ("Addie", "I keep bees"),
    ]
    assert (run["me"], tables_holding("diabetic"), tables_holding("Addie")) == ([], set(), set())
    assert (finish(ada, run, "start")["state"], speakers_stored(ada)) == ("done", ["Mum ❤️", "Addie", "Mum ❤️"])


def test_the_speaker_who_is_named_is_the_member_and_another_answer_imports_nothing_twice(ada):
    run = finish(ada, preview(ada, GROUP), "answers", me=["addie"])
    assert (run["me"], run["sample"][1]["speaker"]) == (["Addie"], "")
    assert ada.request("POST", f"/imports/{run['id']}/start", {"me": ["Nobody"]}).status_code == 422
    finish(ada, run, "start")
    assert (speakers_stored(ada), tables_holding("Addie")) == (["Mum ❤️", "", "Mum ❤️"], set())
    assert counts(bring(ada, GROUP)) == (0, 0, 1, 0)


@pytest.mark.parametrize(("other", "expected"), [("Mum", ["Ada"]), ("Ada Byron", []), ("Me", [])])
def test_the_members_name_is_taken_for_the_member_only_if_nobody_else_could_be(ada, other, expected):
    assert preview(ada, GROUP.replace("Addie", "Ada").replace("Mum ❤️", other))["me"] == expected


def test_of_several_accounts_only_the_members_memories_come_in(ada):
    run = bring(ada, ACCOUNTS)
    assert (run["state"], run["report"]["left_out"][0]["count"], facts(ada)) == ("done", 2, [])
    bring(ada, ACCOUNTS, me=["u2"])
    assert facts(ada) == ["Keeps bees"]


@pytest.mark.parametrize(("second", "expected"), [("u1", {""}), ("u2", {"u1", "u2"})])
def test_the_chats_of_several_accounts_keep_their_owners(ada, second, expected):
    bring(ada, [open_webui("a", "I ski") | {"user_id": "u1"}, open_webui("b", "I row") | {"user_id": second}])
    assert set(speakers_stored(ada)) == expected


def test_a_conversation_can_be_read_again_as_a_list(ada):
    run = finish(ada, preview(ada, "Mei: I ski\nBo: I row"), "answers", read_as="list")
    assert (run["preview"]["messages"], [each["text"] for each in run["sample"]]) == (0, ["Mei: I ski", "Bo: I row"])


def test_a_doubtful_date_is_answered_without_a_second_upload(ada, monkeypatch):
    monkeypatch.setattr(erasing, "GRACE_SECONDS", 0)
    run, given_up = (preview(ada, "memory,date\nI moved,01/02/24") for _ in range(2))
    ada.call("DELETE", f"/imports/{given_up['id']}")
    assert not list(uploads.root().glob(f"*_{given_up['id']}"))
    erasing.sweep_uploads()
    assert run["state"] == "failed"
    assert finish(ada, run, "answers", dates="month-first")["sample"][0]["time"][:10] == "2024-01-02"


def test_a_name_above_a_memory_is_its_subject_and_a_forgotten_line_stays_out_under_any(ada):
    bring(ada, "- I keep bees")
    ada.call("DELETE", f"/memories/{ada.memories(kind='fact')[0]['id']}")
    bring(ada, "## Mei\n- I am allergic to nuts\n## Hobbies\n- I keep bees\n## Health\n- I am allergic to latex")
    assert {each["text"]: each["subject"] for each in ada.memories(kind="fact")} == {
        "Mei: I am allergic to nuts": "Mei",
        "Health: I am allergic to latex": "",
    }


def test_after_a_move_by_export_the_first_file_adds_only_what_is_new(ada, ben):
    talk = ["Hello", "Hi", "My locker is K-471", "Noted", "Bye"]
    bring(ada, [chatgpt("a", *talk), chatgpt("b", "Other")])
    [first] = [each for each in ada.call("GET", "/conversations")["items"] if len(ada.log(each["id"])) > 1]
    ada.call("DELETE", f"/messages/{ada.log(first['id'])[2]['id']}")
    bring(ben, b"".join(export.lines(ada.member)))
    [other] = [each for each in ben.call("GET", "/conversations")["items"] if len(ben.log(each["id"])) == 1]
    ben.call("DELETE", f"/conversations/{other['id']}")
    assert counts(bring(ben, [chatgpt("a", *talk), chatgpt("b", "Other")])) == (0, 0, 2, 0)
    assert counts(bring(ben, [chatgpt("a", *talk, "Anything else?")])) == (0, 1, 0, 0)
    assert not tables_holding("K-471")
