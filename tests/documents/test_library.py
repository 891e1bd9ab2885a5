from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Project
from imports import export
from tests.documents.files import pdf
from tests.imports.exports import bring, upload
from tests.support.people import settle, tables_holding

QUESTION = "How do I reset the boiler?"
MANUAL = "# Reset\n\nTo reset the boiler, hold button R-17 for five seconds.\n\n# Warranty\n\nIt lasts two years."


def add(person, content=MANUAL, name="boiler.md", **fields):
    response = upload(person, "/documents", content, name, **fields)
    assert response.status_code == 200, response.text
    settle()
    return response.json()


def replace(person, document, content, name="boiler.md"):
    return upload(person, f"/documents/{document['id']}/versions", content, name)


def names(person, **query):
    return sorted(each["name"] for each in person.call("GET", "/documents", query)["items"])


def test_a_reply_is_shown_the_passage_with_its_document_and_page(ada, model):
    add(ada, pdf("Keep this manual.", "To reset the boiler, hold button R-17 for five seconds."), "boiler.pdf")
    reply = ada.say(QUESTION)
    shown = model.requests[0].turns[-1].text
    assert "R-17" in shown and "boiler.pdf, p. 2" in shown
    assert "boiler.pdf, p. 2" in ada.read(f"/chat/{reply['conversation']}/")


def test_a_document_is_private_unless_it_is_shared(ada, ben, garden):
    private = add(ada, project_id=garden.id)
    assert "R-17" not in ben.recalled(QUESTION, project_id=str(garden.id))
    assert ben.request("GET", f"/documents/{private['id']}").status_code == 404
    add(ada, project_id=garden.id, shared=True)
    assert "R-17" in ben.recalled(QUESTION, project_id=str(garden.id))


def test_a_document_shared_with_everyone_is_listed_wherever_it_is_used_and_gets_no_twin(ada, ben, garden):
    with ada.scope():
        everyone = Project.objects.get(kind=Project.Kind.EVERYONE)
    shared = add(ada, project_id=everyone.id, shared=True)
    assert add(ben)["id"] == add(ben, project_id=garden.id, shared=True)["id"] == shared["id"]
    assert names(ben) == names(ben, project_id=garden.id) == ["boiler.md"]
    assert "Shared with everyone by Ada" in ben.read("/memory/documents/")


def test_a_new_version_replaces_the_old_passages(ada):
    assert replace(ada, add(ada), MANUAL.replace("R-17", "Q-99")).json()["version"] == 2
    settle()
    assert "Q-99" in ada.recalled(QUESTION)
    assert (ada.call("GET", "/documents")["count"], tables_holding("R-17")) == (1, set())


def test_a_new_version_may_have_a_new_name(ada):
    replace(ada, add(ada), "Press Q-99.", "boiler-2025.txt")
    assert [(each["name"], each["version"]) for each in ada.call("GET", "/documents")["items"]] == [
        ("boiler-2025.txt", 2)
    ]


def test_the_same_file_again_changes_nothing(ada):
    first = add(ada)
    assert first == add(ada) == add(ada, name="copy of boiler.md") == replace(ada, first, MANUAL).json()


def test_files_of_one_name_are_all_kept(ada):
    for name, text in (("scan.txt", "Passport P-1"), ("Scan.txt", "Lease L-2"), ("scan.txt", "Bill B-3")):
        add(ada, text, name)
    assert names(ada) == ["Scan.txt", "scan (2).txt", "scan.txt"]
    assert all(tables_holding(text) for text in ("Passport P-1", "Lease L-2", "Bill B-3"))


def test_a_new_version_leaves_another_document_of_its_name(ada):
    add(ada, "Lease L-2", "scan.txt")
    replace(ada, add(ada), "Press Q-99.", "scan.txt")
    assert names(ada) == ["scan (2).txt", "scan.txt"]
    assert tables_holding("Lease L-2") and not tables_holding("R-17")


def test_the_page_says_what_became_of_each_file(ada):
    add(ada, "Passport P-1", "scan.txt")
    files = [SimpleUploadedFile("scan.txt", b"Lease L-2"), SimpleUploadedFile("again.txt", b"Passport P-1")]
    ada.htmx("/memory/documents/add/", file=files)
    page = ada.read("/memory/documents/")
    assert "Added as “scan (2).txt”" in page and "“again.txt” was not added: “scan.txt”" in page


def test_an_imported_document_comes_in_beside_another_of_its_name(ada, cyd):
    add(ada)
    add(cyd, "Press Q-99.")
    for _ in range(2):
        bring(cyd, b"".join(export.lines(ada.member)))
    assert names(cyd) == ["boiler (2).md", "boiler.md"]


def test_a_version_that_cannot_be_read_leaves_the_old_one(ada):
    assert "damaged" in replace(ada, add(ada), pdf("Q-99")[:200]).json()["detail"]
    assert "R-17" in ada.recalled(QUESTION)


def test_a_deleted_document_is_in_no_table(ada):
    ada.call("DELETE", f"/documents/{add(ada)['id']}")
    assert not tables_holding("R-17") | tables_holding("boiler.md")


def test_a_teammate_can_neither_replace_nor_delete_a_shared_document(ada, ben, garden):
    document = add(ada, project_id=garden.id, shared=True)
    assert replace(ben, document, "Mine now").status_code == 422
    assert ben.request("DELETE", f"/documents/{document['id']}").status_code == 422
    assert "R-17" in ben.read(f"/memory/documents/{document['id']}/")


def test_one_refused_file_does_not_stop_the_others(ada):
    ada.htmx(
        "/memory/documents/add/", file=[SimpleUploadedFile("cut.pdf", b"%PDF-1.4"), SimpleUploadedFile("a", b"Hi")]
    )
    assert "cut.pdf: The PDF is damaged" in ada.read("/memory/documents/")
    assert ada.call("GET", "/documents")["count"] == 1
