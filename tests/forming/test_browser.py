from playwright.sync_api import expect

from tests.forming.people import judges, ledger, proposes
from tests.memories.test_browser import assert_accessible
from tests.support.server import eventually


def test_a_member_sees_what_was_learnt_answers_a_question_and_undoes_a_change(ada, staged, visit):
    def send(text):
        page.get_by_role("textbox").fill(text)
        page.keyboard.press("Enter")

    page = visit(ada, f"/chat/{ada.say('Remember that the boiler is serviced in May')['conversation']}/")
    # A message is read at once only if it lies near a fact that has been embedded.
    eventually(lambda: not ada.call("GET", "/status")["indexing"])
    judges(staged, "conflict")
    proposes(staged, "boiler service is june now", "service", "june", "The boiler is serviced in June.")
    send("boiler service is june now")
    expect(page.get_by_text("Has this changed?")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Yes, replace it").click()
    expect(page.get_by_text("In place of “the boiler is serviced in May”")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("In place of")).to_be_hidden()
    assert ledger(ada) == {"the boiler is serviced in May": "active"}
