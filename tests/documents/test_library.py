from django.core.files.uploadedfile import SimpleUploadedFile

from tests.documents.files import pdf, scanned_pdf
from tests.imports.exports import upload
from tests.support.people import settle, tables_holding

QUESTION = "How do I reset the boiler?"
MANUAL = "# Reset\n\nTo reset the boiler, hold button R-17 for five seconds.\n\n# Warranty\n\nIt lasts two years."


def add(person, content=MANUAL, name="boiler.md", **fields):
    response = upload(person, "/documents", content, name, **fields)
    assert response.status_code == 200, response.text
    settle()
    return response.json()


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


def test_a_new_version_replaces_the_old_passages(ada):
    add(ada)
    assert add(ada, MANUAL.replace("R-17", "Q-99"))["version"] == 2
    assert "Q-99" in ada.recalled(QUESTION)
    assert (ada.call("GET", "/documents")["count"], tables_holding("R-17")) == (1, set())


def test_a_new_version_may_have_a_new_name(ada):
    upload(ada, f"/documents/{add(ada)['id']}/versions", "Press Q-99.", "boiler-2025.txt")
    assert [(each["name"], each["version"]) for each in ada.call("GET", "/documents")["items"]] == [
        ("boiler-2025.txt", 2)
    ]


def test_the_same_file_again_changes_nothing(ada):
    assert add(ada) == add(ada)


def test_a_version_that_cannot_be_read_leaves_the_old_one(ada):
    add(ada)
    assert "scanned" in upload(ada, "/documents", scanned_pdf(), "boiler.md").json()["detail"]
    assert "R-17" in ada.recalled(QUESTION)


def test_a_deleted_document_is_in_no_table(ada):
    ada.call("DELETE", f"/documents/{add(ada)['id']}")
    assert not tables_holding("R-17") | tables_holding("boiler.md")


def test_a_teammate_can_neither_replace_nor_delete_a_shared_document(ada, ben, garden):
    document = add(ada, project_id=garden.id, shared=True)
    assert upload(ben, "/documents", "Mine now", "boiler.md", project_id=garden.id, shared=True).status_code == 422
    assert ben.request("DELETE", f"/documents/{document['id']}").status_code == 422
    assert "R-17" in ben.read(f"/memory/documents/{document['id']}/")


def test_one_refused_file_does_not_stop_the_others(ada):
    ada.htmx(
        "/memory/documents/add/", file=[SimpleUploadedFile("scan.pdf", scanned_pdf()), SimpleUploadedFile("a", b"Hi")]
    )
    assert "scan.pdf: This PDF is scanned" in ada.read("/memory/documents/")
    assert ada.call("GET", "/documents")["count"] == 1
