import json
import time
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from accounts import projects
from chat import messages, titles
from chat.models import Conversation
from imports import erasing, running, survey, uploads
from imports.models import Import
from jobs import worker
from jobs.models import Job, Lane
from memories.index import embedding
from memories.models import Backlog, Record, Source
from privacy import scrub
from tests.imports.exports import (
    CHAT_FILES,
    FACTS,
    MAY,
    MEMORY_FILES,
    bring,
    chatgpt,
    counts,
    finish,
    openai,
    preview,
    sharegpt,
    sillytavern,
    transcript,
    upload,
)
from tests.support.people import settle, tables_holding
from tests.support.server import natmem

LOCKER = ("Mei's locker is K-471", "Noted: K-471.")
THREE = [chatgpt(name, f"{name} news", time=MAY + day * 86400) for name, day in (("old", 0), ("new", 9), ("mid", 5))]
GROWING = {
    "ids": lambda *talk: [chatgpt("a", *talk, title="About K-471")],
    "no ids": lambda *talk: [openai(*talk)],
    "SillyTavern": sillytavern,
    "transcript": transcript,
}


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(running, "SLICE_SECONDS", 0)


def stored(person):
    with person.scope():
        return list(Source.objects.filter(kind="message").order_by("created_at").values_list("text", flat=True))


def conversation_ids(person):
    with person.scope():
        return list(Conversation.objects.values_list("id", flat=True))


def files_of(run):
    return list(uploads.root().glob(f"*_{run['id']}"))


def started(person, content):
    run = preview(person, content)
    person.call("POST", f"/imports/{run['id']}/start", {})
    worker.run_next(Lane.IMPORTING)
    return run


def test_a_preview_gives_format_counts_and_dates_and_stores_nothing(ada):
    run = preview(ada, [*THREE, chatgpt("empty")])
    assert (run["state"], run["preview"]["formats"], counts(run, "preview")) == ("ready", ["ChatGPT"], (3, 3, 1, 0))
    assert (run["preview"]["earliest"][:10], run["preview"]["latest"][:10]) == ("2023-05-07", "2023-05-16")
    assert not stored(ada)


def test_what_is_imported_is_recalled_with_its_own_time_and_only_by_its_member(ada, ben, garden):
    run = bring(ada, [chatgpt("a", *LOCKER)], project_id=str(garden.id))
    settle()
    item = ada.recall("Which locker is Mei's?", project_id=str(garden.id))["items"][0]
    assert ("K-471" in item["text"], item["time"][:10]) == (True, "2023-05-07")
    assert not ben.recall("Which locker is Mei's?", project_id=str(garden.id))["items"]
    assert ben.request("GET", f"/imports/{run['id']}").status_code == 404
    assert not files_of(run)


def test_the_newest_conversation_comes_first(ada):
    bring(ada, THREE)
    assert stored(ada) == ["new news", "mid news", "old news"]


def test_the_newest_conversation_is_embedded_first(ada, monkeypatch):
    monkeypatch.setattr(embedding, "BATCH", 1)
    bring(ada, THREE)
    worker.run_next(Lane.INDEXING)
    with ada.scope():
        assert set(Backlog.objects.values_list("record__text", flat=True)) == {"mid news", "old news"}


def test_importing_twice_adds_nothing(ada):
    for content in (CHAT_FILES["Claude"], CHAT_FILES["Open WebUI"], CHAT_FILES["ShareGPT"], MEMORY_FILES["CSV"]):
        bring(ada, content)
        again = bring(ada, content)["report"]
        assert (again["messages"], again["memories"], again["left_out"][0]["outcome"]) == (0, 0, "known")
    assert {each["text"] for each in ada.memories(kind="fact")} == set(FACTS)


@pytest.mark.parametrize("kind", GROWING)
def test_a_newer_export_adds_only_what_is_new(ada, kind):
    bring(ada, GROWING[kind]("ok", "fine"))
    assert counts(bring(ada, GROWING[kind]("ok", "fine", "ok"))) == (0, 1, 0, 0)
    assert counts(bring(ada, GROWING[kind]("ok", "fine"))) == (0, 0, 1, 0)
    assert [each["text"] for each in ada.log(conversation_ids(ada)[0])] == ["ok", "fine", "ok"]


def test_conversations_that_open_alike_stay_apart(ada):
    talks = [("hi", "hello", "bye"), ("hi", "hello"), ("hi", "hello", "help")]
    assert counts(bring(ada, [sharegpt(*talk) for talk in talks])) == (3, 8, 0, 0)
    assert counts(bring(ada, [sharegpt(*talk) for talk in [*talks, ("hi", "hello", "more")]])) == (1, 3, 3, 0)


@pytest.mark.parametrize("kind", GROWING)
def test_a_deleted_conversation_does_not_come_back(ada, kind):
    bring(ada, GROWING[kind](*LOCKER))
    ada.call("DELETE", f"/conversations/{conversation_ids(ada)[0]}")
    assert counts(bring(ada, GROWING[kind](*LOCKER))) == (0, 0, 1, 0)
    assert not conversation_ids(ada)
    bring(ada, GROWING[kind](*LOCKER, "Something new"))
    assert (stored(ada), tables_holding("K-471")) == (["Something new"], set())


def test_a_message_deleted_after_the_preview_does_not_come_back(ada):
    content = [chatgpt("a", "Hello", "Hi", LOCKER[0])]
    waiting = preview(ada, content)
    bring(ada, content)
    ada.call("DELETE", f"/messages/{ada.log(conversation_ids(ada)[0])[2]['id']}")
    finish(ada, waiting, "start")
    assert stored(ada) == ["Hello", "Hi"]


def test_a_forgotten_or_corrected_memory_does_not_come_back(ada):
    bring(ada, MEMORY_FILES["mem0"])
    one, other = ada.memories(kind="fact")
    ada.call("DELETE", f"/memories/{one['id']}")
    ada.call("PATCH", f"/memories/{other['id']}", {"text": "I keep hens"})
    bring(ada, MEMORY_FILES["CSV"])
    assert [each["text"] for each in ada.memories(status="active")] == ["I keep hens"]


@pytest.mark.parametrize("at_once", [True, False])
def test_memories_that_differ_only_in_a_sign_are_all_kept(ada, at_once):
    first = ["The dose is 15 ml", "Mia's blood is A+", "The freezer is at 18", "体温是375度"]
    second = ["The dose is 1.5 ml", "Mia's blood is A-", "The freezer is at -18", "体温是37.5度"]
    again = ["the dose is 15ml.", "体温是375度。"]
    for lines in [first + second + again] if at_once else [first, second, again]:
        bring(ada, "".join(f"- {line}\n" for line in lines))
    assert sorted(each["text"] for each in ada.memories(kind="fact")) == sorted(first + second)


def test_one_members_deletion_leaves_anothers_import_alone(ada, ben):
    bring(ada, [chatgpt("a", *LOCKER)])
    ada.call("DELETE", f"/conversations/{conversation_ids(ada)[0]}")
    assert counts(bring(ben, [chatgpt("a", *LOCKER)])) == (1, 2, 0, 0)


def test_a_file_with_nothing_to_import_fails_with_the_reason(ada):
    run = preview(ada, [chatgpt("a")])
    assert (run["state"], "no messages" in run["error"], files_of(run)) == ("failed", True, [])


def test_a_large_file_is_read_in_a_process_whose_memory_is_capped(ada, monkeypatch):
    monkeypatch.setattr(survey, "MOST_MEGABYTES", 20)
    run = preview(ada, [chatgpt("a", "word " * survey.READ_IN_PLACE)])
    assert (run["state"], "over 20 MB of memory" in run["error"], files_of(run)) == ("failed", True, [])


def test_a_paused_import_waits_and_then_goes_on(ada, one_at_a_time):
    paused = finish(ada, started(ada, THREE), "pause")
    assert (paused["state"], 0 < paused["percent"] < 100, stored(ada)) == ("paused", True, ["new news"])
    assert counts(finish(ada, paused, "resume")) == (3, 3, 0, 0)


def words_in_files(run):
    return b"".join(each.read_bytes() for each in files_of(run)[0].rglob("*") if each.is_file())


def test_a_scrub_takes_what_is_in_already_out_of_a_paused_import(ada, one_at_a_time):
    paused = finish(ada, started(ada, THREE), "pause")
    ada.call("DELETE", f"/conversations/{conversation_ids(ada)[0]}")
    assert b"new news" in words_in_files(paused)
    scrub.run()
    assert b"new news" not in words_in_files(paused)
    assert counts(finish(ada, paused, "resume")) == (3, 3, 0, 0)
    assert stored(ada) == ["mid news", "old news"]


@pytest.mark.parametrize("export", GROWING.values(), ids=GROWING)
def test_a_waiting_import_keeps_no_message_that_was_deleted_and_still_brings_the_rest(ada, export):
    bring(ada, export("Hello", "Hi", *LOCKER))
    waiting = preview(ada, export("Hello", "Hi", *LOCKER, "I keep bees", "Good"))
    for message in ada.log(conversation_ids(ada)[0])[2:]:
        ada.request("DELETE", f"/messages/{message['id']}")
    for _ in range(2):
        erasing.thin_uploads()
    assert b"K-471" not in words_in_files(waiting)
    finish(ada, waiting, "start")
    assert (stored(ada), len(conversation_ids(ada))) == (["Hello", "Hi", "I keep bees", "Good"], 1)


def test_a_cancelled_import_keeps_what_is_in_and_deletes_its_files(ada, one_at_a_time):
    run = finish(ada, started(ada, THREE), "cancel")
    assert (run["state"], stored(ada), files_of(run)) == ("cancelled", ["new news"], [])


def failing(monkeypatch, text, errors):
    append = messages.append

    def unreliable(conversation, drafts):
        added = append(conversation, drafts)
        if drafts[0].text == text and errors:
            raise errors.pop()
        return added

    monkeypatch.setattr(messages, "append", unreliable)


def test_an_import_cut_off_in_mid_conversation_resumes(ada, one_at_a_time, monkeypatch):
    failing(monkeypatch, "mid news", [OperationalError()])
    assert counts(bring(ada, THREE)) == (3, 3, 0, 0)
    assert stored(ada) == ["new news", "mid news", "old news"]


@pytest.mark.parametrize(("faults", "expected"), [(1, ["old news", "mid news"]), (2, ["old news"])])
def test_a_conversation_that_fails_is_tried_once_more_at_the_end(ada, monkeypatch, faults, expected):
    failing(monkeypatch, "mid news", [RuntimeError()] * faults)
    assert bring(ada, THREE)["report"]["failed"] == faults - 1
    assert stored(ada) == ["new news", *expected]


def test_an_import_is_undone_as_a_whole_and_can_then_come_again(ada):
    for content, words in (([chatgpt("a", *LOCKER, title="K-471")], "K-471"), (MEMORY_FILES["mem0"], "bees")):
        assert finish(ada, bring(ada, content, distill_days="all"), "undo")["state"] == "undone"
        assert not tables_holding(words)
        bring(ada, content)
        assert tables_holding(words)


def test_what_was_deleted_before_an_undo_stays_deleted(ada):
    content = [openai("Hello", "Hi", LOCKER[0])]
    run = bring(ada, content)
    ada.call("DELETE", f"/messages/{ada.log(conversation_ids(ada)[0])[2]['id']}")
    finish(ada, run, "undo")
    bring(ada, content)
    assert stored(ada) == ["Hello", "Hi"]


def test_an_import_into_a_project_that_was_left_is_not_called_undone(ada, garden):
    run = bring(ada, [chatgpt("a", "one", "two")], project_id=str(garden.id))
    projects.leave(garden, ada.member, ada.member)
    assert "no longer in the project" in ada.request("POST", f"/imports/{run['id']}/undo", {}).text


def test_undoing_a_newer_export_leaves_the_older(ada):
    bring(ada, [chatgpt("a", "one", "two", title="Numbers")])
    finish(ada, bring(ada, [chatgpt("a", "one", "two", "three")]), "undo")
    with ada.scope():
        assert (stored(ada), titles.of(Conversation.objects.get())) == (["one", "two"], "Numbers")


@pytest.mark.parametrize(
    ("days", "expected"), [(None, set()), (90, {"I keep bees"}), ("all", {"I keep bees", "I ski"})]
)
def test_only_the_chosen_period_is_distilled(ada, days, expected):
    run = bring(ada, [chatgpt("a", "I ski"), chatgpt("b", "I keep bees", time=time.time() - 86400)], distill_days=days)
    assert (run["preview"]["recent_talk"]["messages"], run["preview"]["all_talk"]["messages"]) == (1, 2)
    with ada.scope():
        assert set(Source.objects.exclude(forming="never").values_list("text", flat=True)) == expected


def test_an_old_promise_is_never_due(ada):
    bring(ada, [chatgpt("a", "I promised Mei to fix the garden gate tomorrow.")], distill_days="all")
    with ada.scope():
        assert Record.objects.get(category="promise").promise != Record.Promise.OPEN


@pytest.mark.parametrize(("text", "format"), [("Vegan", "List of memories"), ("Mei: hi\r\nBo: hello", "Transcript")])
def test_pasted_text_is_a_list_unless_it_is_talk(ada, text, format):
    ada.htmx("/imports/paste/", text=text)
    assert finish(ada, ada.call("GET", "/imports")["items"][0])["preview"]["formats"] == [format]


def test_a_file_sent_in_pieces_is_whole(ada):
    data = json.dumps(THREE).encode()
    run = upload(ada, "/imports", data[:100], more=True).json()
    assert upload(ada, f"/imports/{run['id']}/files", data[200:], offset=200).status_code == 422
    for start, end in ((100, 200), (100, 200), (200, None)):
        upload(ada, f"/imports/{run['id']}/files", data[start:end], offset=start)
    assert counts(finish(ada, run, "preview"), "preview") == (3, 3, 0, 0)


def test_an_abandoned_upload_is_deleted(ada, monkeypatch):
    monkeypatch.setattr(erasing, "GRACE_SECONDS", 0)
    abandoned, waiting = preview(ada, THREE), preview(ada, THREE)
    with ada.scope():
        Import.objects.filter(id=abandoned["id"]).update(changed_at=timezone.now() - timedelta(days=2))
    erasing.sweep_uploads()
    assert (len(files_of(abandoned)), len(files_of(waiting))) == (0, 1)


def test_erasing_a_member_takes_their_imports_and_files(ada):
    run = preview(ada, THREE, name="diary-of-ada.json")
    with ada.scope():
        erasing.erase(Import.objects.all())
    assert (files_of(run), tables_holding("diary-of-ada")) == ([], set())


def test_an_import_stops_when_its_member_leaves_the_project(ada, garden):
    run = preview(ada, THREE, project_id=garden.id)
    projects.leave(garden, ada.member, by=None)
    assert "no longer in the project" in finish(ada, run, "start")["error"]
    assert not Job.objects.filter(state="failed").exists()


def test_the_command_previews_imports_and_ends_with_the_counts(ada, tmp_path):
    (tmp_path / "chats.json").write_text(json.dumps([*THREE, chatgpt("empty")]))
    (tmp_path / "talk.txt").write_text(transcript(*LOCKER))
    for flags, expected in ((["--dry-run"], 0), ([], 5)):
        done = natmem("import", "--user", "ada", "--json", *flags, tmp_path)
        assert done.returncode == 0, done.stderr
        assert counts({"report": json.loads(done.stdout.splitlines()[-1])}) == (4, 5, 1, 0)
        assert len(stored(ada)) == expected
    assert "K-471" in ada.recalled("Which locker is Mei's?")


def test_the_command_fails_on_a_file_that_it_cannot_read(ada, tmp_path):
    (path := tmp_path / "cut.json").write_text(json.dumps(THREE)[:-90])
    done = natmem("import", "--user", "ada", path)
    assert (done.returncode, "cut.json: The file ends in the middle" in done.stderr) == (1, True)
    assert stored(ada) == ["new news", "old news"]


def test_the_later_fact_is_current_although_it_was_stored_first(ada):
    bring(ada, [chatgpt("a", "我住在北京"), chatgpt("b", "我搬到上海了", time=MAY + 10**7)], distill_days="all")
    assert {each["value"]: each["status"] for each in ada.memories(kind="fact")} == {
        "北京": "superseded",
        "上海": "active",
    }


def test_the_command_does_not_guess_between_projects_of_one_name(ada, garden, tmp_path):
    projects.create(ada.member, "garden")
    (tmp_path / "list.txt").write_text("- I keep bees\n")
    done = natmem("import", "--user", "Ada", "--project", "Garden", tmp_path / "list.txt")
    assert "more than one project" in done.stderr and str(garden.id) in done.stderr
