from playwright.sync_api import expect

from tests.memories.records import current, formed, statuses
from tests.support.browser import serious_faults
from tests.support.people import tables_holding


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def add(page, text):
    press(page, "Add a memory")
    page.get_by_label("What should be remembered?").fill(text)
    press(page, "Add")
    expect(page.get_by_role("link", name=text)).to_be_visible()


def assert_accessible(page):
    assert serious_faults(page) == []


def test_a_member_adds_corrects_reviews_and_forgets(ada, visit):
    page = visit(ada, "/memory/")
    expect(page.get_by_text("No facts yet")).to_be_visible()
    add(page, "I live in Leds")
    assert_accessible(page)

    page.get_by_role("link", name="I live in Leds").click()
    press(page, "Correct")
    page.get_by_role("textbox", name="Correct this memory").fill("I live in Leeds")
    press(page, "Save")
    expect(page.get_by_role("heading", name="I live in Leeds")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="I live in Leds")).to_contain_text("Earlier")
    assert_accessible(page)

    page.goto("/memory/")
    add(page, "I live in Quokkaville")
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_role("article")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("y")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert current(ada) == {"I live in Quokkaville"}

    page.get_by_role("link", name="Facts").click()
    page.get_by_role("link", name="I live in Quokkaville").click()
    press(page, "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("1 memory will be forgotten")
    expect(page.get_by_role("dialog")).to_contain_text("1 earlier fact will come back")
    press(page, "Forget")
    expect(page.get_by_text("No facts yet")).to_be_visible()
    assert not tables_holding("quokka")
    assert statuses(ada)["I live in Leeds"] == "quarantined"


def test_the_review_queue_is_worked_from_the_keyboard(ada, visit):
    for text in ("Ada rows", "Ada knits", "Ada sings"):
        formed(ada, text, status="quarantined", review="doubtful")
    page = visit(ada, "/memory/review/")
    expect(page.get_by_role("article", name="Ada rows")).to_be_focused()
    for key, then in (("j", "Ada knits"), ("n", "Ada sings"), ("y", "Ada rows")):
        page.keyboard.press(key)
        expect(page.get_by_role("article", name=then)).to_be_focused()
    assert statuses(ada) == {"Ada rows": "quarantined", "Ada sings": "active"}


def test_several_memories_are_pinned_and_forgotten_on_a_phone(ada, visit):
    for text in ("I row", "I knit", "I sing"):
        ada.remember(text)
    page = visit(ada, "/memory/", viewport={"width": 375, "height": 700})
    page.get_by_label("Choose all on this page").check()
    page.get_by_text("More").click()
    press(page, "Pin")
    expect(page.get_by_text("Pinned")).to_have_count(3)
    page.get_by_role("listitem").filter(has_text="I row").get_by_label("Actions").click()
    page.get_by_role("listitem").get_by_role("button", name="Unpin").click()
    expect(page.get_by_text("Pinned")).to_have_count(2)
    for text in ("I row", "I sing"):
        page.get_by_label(text).check()
    press(page, "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("2 memories will be forgotten")
    press(page, "Forget")
    expect(page.get_by_text("Pinned")).to_have_count(1)
    assert current(ada) == {"I knit"}


def test_the_steps_of_a_recall_end_in_two_answers(ada, visit, model):
    ada.remember("My locker code is K-4719")
    model.answer = lambda request: "Found it" if "K-4719" in request.turns[-1].text else "No idea"
    page = visit(ada, "/memory/why/")
    page.get_by_label("Question").fill("What is my locker code?")
    press(page, "Show the steps")
    expect(page.get_by_text("Found it")).to_be_visible()
    expect(page.get_by_text("No idea")).to_be_visible()
    assert_accessible(page)
