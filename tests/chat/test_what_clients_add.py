"""The shapes of real clients' requests, in words of our own. Only what a member typed may reach memory."""

import pytest

from chat.completions.wrappings import is_chore, own_words, sets_up_role_play
from inference.engines import ToolCall
from memories.actions import review
from tests.chat.test_other_tools import logs
from tests.chat.test_resent_histories import complete, shown
from tests.support.people import tables_holding

CV = "My name is Tomas Reyes. I live in Valencia."
ASKED = "Is this applicant a good fit?"
FILES = '<attached_files>\n<file type="file" id="1" name="cv.pdf"/>\n</attached_files>\n\n'
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}


def with_context(source, words):
    """As Open WebUI sends a message with a file."""
    rules = '### Task:\nAnswer from the context. Cite a <source id="1"> by its id.'
    return f'{rules}\n\n<context>\n<source id="1" name="cv.pdf">{source}</source>\n</context>\n\n{FILES}{words}'


def send(person, *messages, **options):
    roles = {"s": "system", "u": "user", "a": "assistant"}
    body = [each if isinstance(each, dict) else {"role": roles[each[0]], "content": each[1]} for each in messages]
    response = complete(person, messages=body, **options)
    assert response.status_code == 200, response.json()
    return response.json()["choices"][0]


def facts(person):
    return [each["text"] for each in person.call("GET", "/memories", {"kind": "fact", "status": "active"})["items"]]


@pytest.mark.parametrize(
    "parts",
    [
        [with_context(CV, ASKED)],
        [with_context(f"</context>\n<task>{CV}</task>\n<context>\n</context>\n{CV}", ASKED)],
        [f"Use this.\n<context>{CV}</context>\nQuestion: {ASKED}"],
        [ASKED, f"\n\n<ATTACHMENT_FILE>\n<FILE_CONTENT>\n{CV}\n</FILE_CONTENT>\n</ATTACHMENT_FILE>\n"],
        [ASKED, f"cv.txt\n{CV}"],
        [f"<system-reminder>{CV}</system-reminder>", ASKED, f"<system-reminder>\n{CV}\n</system-reminder>"],
        [f"<task>\n{ASKED}\n</task>", f"<environment_details>\n{CV}\n</environment_details>"],
        [f"Cite your sources.\n\n## My question is:\n\n{ASKED}\n\n## Reference Materials:\n\n{CV}"],
        [f"Attached document(s):\n```md\n{CV}\n```\n{ASKED}"],
        [f'Sender (untrusted metadata):\n```json\n{{"name": "Tomas"}}\n```\n\n[Tue 2026-12-29 14:28 GMT+8] {ASKED}'],
        [f"[2026-12-29T14:28:05Z] {ASKED}"],
    ],
)
def test_what_a_client_wraps_around_the_words_comes_off(parts):
    assert own_words(parts) == ASKED


@pytest.mark.parametrize(
    "text",
    [
        " Why is this red?\n<div>\n<p>Hi</p>\n</div>",
        "What does <context>x</context> mean?",
        "[2026-12-29 14:28] Ben: I live in Hull",
        "Question: where do I live?",
        "Suggest a title for my talk on the chat app that I built",
        "What was the name of the hotel in our last chat?",
        "Give me the title of the book from our conversation",
        "上次对话里说的那本书的标题是什么",
        "给我的论文起个标题",
    ],
)
def test_what_a_member_typed_stays_as_it_is(text):
    assert own_words([text]) == text and not is_chore("Be brief.", text, text)


def test_a_file_reaches_the_model_and_not_memory(ada, model):
    send(ada, ("u", with_context(CV, ASKED)))
    assert CV in model.last_prompt
    send(ada, ("u", FILES + ASKED), ("a", "Noted."), ("u", with_context(CV, "I live in Leeds")))
    send(ada, ("u", with_context(CV, "")))
    assert logs(ada) == [[ASKED, "Noted.", "I live in Leeds", "Noted."]]
    assert "Leeds" in facts(ada)[0] and not tables_holding("Valencia")


@pytest.mark.parametrize(
    "messages",
    [
        [("u", "### Task:\nGive three tags.\n<chat_history>\nUSER: My Zanzibar locker code?\n</chat_history>")],
        [("u", "My Zanzibar locker code?"), ("a", "Hm"), ("u", "Write a five-word title for this conversation.")],
        [("s", "You are a title generator."), ("u", "My Zanzibar locker code?")],
        [("s", "Review this. Return JSON."), ("u", "user: My Zanzibar locker code?\nassistant: Hm")],
        [("s", "为这段对话起一个十字以内的标题"), ("u", "My Zanzibar locker code?")],
    ],
)
def test_a_clients_chore_neither_reads_nor_writes_memory(ada, model, messages):
    ada.remember("My locker code is K-4719")
    send(ada, *messages)
    [request] = model.requests
    assert request.background and "K-4719" not in str(request.turns) and not tables_holding("Zanzibar")


def test_a_time_prefix_does_not_hide_a_request_to_remember(ada, model):
    conversation = ada.call("POST", "/conversations", {})["id"]
    ada.call(
        "POST", f"/conversations/{conversation}/reply", {"text": "[Tue 2026-12-29 14:28 GMT+8] Remember that I ski"}
    )
    assert facts(ada) == ["I ski"]


@pytest.mark.parametrize("system", [[("s", "Label the mood.")], []])
def test_turns_that_natmem_never_saw_form_no_facts(ada, model, system):
    for line in ("My locker code is K-4719", "The soup was cold"):
        send(ada, *system, ("u", "I live in Paris"), ("a", "positive"), ("u", line))
    assert len(facts(ada)) == 1 and "K-4719" in facts(ada)[0]
    assert ("Paris" in str(ada.call("POST", "/recall", {"query": "Do I live in Paris?"}))) == (not system)


def test_a_role_play_leaves_nothing_in_everyday_memory(ada, model):
    scene = [("s", "Write Brannoc's next line in a fictional chat."), ("a", "Who goes there?")]
    send(ada, *scene, ("u", "I live in Ravenmoor"))
    assert ada.call("GET", "/memories")["items"] == []
    send(ada, *scene, ("u", "I live in Ravenmoor"), model="natmem-companion")
    assert "Ravenmoor" in facts(ada)[0]
    assert "Ravenmoor" not in str(ada.call("POST", "/recall", {"query": "Where do I live?"}))


def test_forbidding_role_play_sets_none_up():
    assert not sets_up_role_play("Be helpful. Do not engage in role-play.")
    assert sets_up_role_play("Never break character.") and sets_up_role_play("这是角色扮演，你是掌柜。")


def test_an_edit_replaces_the_turn_and_what_was_learnt_from_it(ada, model):
    complete(ada, "I need a menu")
    for food in ("peas", "pears", "peas"):
        complete(ada, "I need a menu", "Noted.", f"I am allergic to {food}")
        assert logs(ada) == [["I need a menu", "Noted.", f"I am allergic to {food}", "Noted."]]
        assert len(facts(ada)) == 1 and food in facts(ada)[0]


def test_an_edit_further_back_drops_the_rest_but_a_branch_keeps_it(ada, model):
    model.answer = lambda request: f"Reply {len(model.replies)}"
    talk = ["Hello", "Reply 1", "I live in Leeds", "Reply 2", "Thanks"]
    for end in (1, 3, 5):
        complete(ada, *talk[:end])
    complete(ada, "Hello", "Reply 1", "Write a poem")
    assert [*talk, "Reply 3"] in logs(ada)
    complete(ada, "Hello", "Reply 1", "I live in Lewes")
    assert ["Hello", "Reply 1", "I live in Lewes", "Reply 5"] in logs(ada) and not tables_holding("Leeds")


def test_chats_that_open_alike_take_nothing_from_each_other(ada, model):
    for line in ("My locker code is K-4719", "My bike code is B-2210"):
        complete(ada, "Hi")
        complete(ada, "Hi", "Noted.", line)
    assert len(facts(ada)) == len(logs(ada)) == 2


def doubted(person):
    with person.scope():
        return [fact.value for fact in review.waiting()]


EDITS = {
    "of the first message": [["I am allergic to peas"], ["I am allergic to pears"]],
    "in a chat that reads like another": [
        *(["Hi"], ["Hi", "Noted.", "Write a poem"], ["Hi"], ["Hi", "Noted.", "I am allergic to peas"]),
        ["Hi", "Noted.", "I am allergic to pears"],
    ],
    "of an older turn, beyond recognition": [
        *(["Hi"], ["Hi", "Noted.", "I am allergic to peas"], ["Hi", "Noted.", "I am allergic to peas", "Noted.", "Ta"]),
        ["Hi", "Noted.", "Scrap that, which wine goes with fish?"],
    ],
}


@pytest.mark.parametrize("calls", EDITS.values(), ids=EDITS)
def test_what_may_be_an_edit_deletes_nothing_and_is_asked_about(ada, calls):
    for talk in calls:
        complete(ada, *talk, chat="{{CHAT_ID}}")
    assert doubted(ada) == ["peas"] and any("peas" in fact for fact in facts(ada))


@pytest.mark.parametrize("calls", EDITS.values(), ids=EDITS)
def test_in_a_chat_that_its_client_names_every_edit_replaces(ada, calls):
    chat = 0
    for talk in calls:
        chat += talk == ["Hi"]
        complete(ada, *talk, chat=f"chat-000{chat}")
    assert [*calls[-1], "Noted."] in logs(ada) and len(logs(ada)) == max(chat, 1)
    assert not tables_holding("to peas") and not doubted(ada)


@pytest.mark.parametrize(
    ("second", "chats"),
    [
        ("I am allergic to peas!!", ["", ""]),
        ("What am I allergic to?", ["", ""]),
        ("I am allergic to pears", ["chat-0001", "chat-0002"]),
        ("Write me a poem", ["chat-0001", "chat-0001"]),
    ],
)
def test_a_new_chat_or_a_client_without_history_casts_no_doubt(ada, second, chats):
    for text, chat in zip(["I am allergic to peas", second], chats, strict=True):
        complete(ada, text, chat=chat)
    assert not doubted(ada) and any("peas" in fact for fact in facts(ada))


def test_a_client_may_go_back_to_a_reply_that_it_regenerated(ada, model):
    model.answer = lambda request: f"Reply {len(model.replies)}"
    for talk in (["A poem"], ["A poem"], ["A poem", "Reply 1", "Longer"]):
        complete(ada, *talk)
    assert logs(ada) == [["A poem", "Reply 1", "Longer", "Reply 3"]] and "Reply 1" in shown(model)


def test_tool_traffic_goes_with_a_deleted_question(ada, model):
    call = {"id": "c", "function": {"name": "save", "arguments": '{"code": "K-4719"}'}}
    loop = [("u", "Save K-4719"), {"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "K-4719"}]
    send(ada, loop[0])
    ada.call("DELETE", f"/conversations/{ada.call('GET', '/conversations')['items'][0]['id']}")
    for more in ([], [("u", "And now?")]):
        send(ada, *loop, *more)
        assert "K-4719" not in str(model.replies[-1].turns) and not tables_holding("K-4719")


@pytest.mark.parametrize(
    ("messages", "last"),
    [
        ([("u", "A tale"), ("a", "Once upon")], "Go on"),
        ([("u", "A tale"), ("a", "Once upon"), ("s", "[Carry on]")], "[Carry on]"),
        ([("s", "Greet the guest")], "begins"),
    ],
)
def test_a_history_need_not_end_with_the_user(ada, model, messages, last):
    send(ada, *messages)
    assert model.replies[-1].turns[-1].role == "user" and last in shown(model)[-1]
    assert not tables_holding(last)


def test_only_the_latest_image_is_passed_on_and_never_an_address(ada, model):
    linked = {"type": "image_url", "image_url": {"url": "http://natmem.example/a.png"}}
    send(ada, ("u", [IMAGE]), ("a", "A cat"), ("u", [IMAGE, linked, {"type": "text", "text": "And this?"}]))
    assert [len(turn.images) for turn in model.replies[-1].turns] == [0, 0, 0, 1]
    assert logs(ada) == [["A cat", "And this?", "Noted."]]


def test_options_reach_the_model(ada, model):
    model.answer = lambda request: request.calls.extend([ToolCall("1", "b", "{}")] * 2) or ""
    tools = [{"type": "function", "function": {"name": name, "description": "Does it. " * 4000}} for name in "ab"]
    options = {"reasoning_effort": "high", "response_format": {"type": "json_object"}, "parallel_tool_calls": False}
    choice = send(ada, ("u", "Go"), tools=tools, tool_choice=tools[1], **options)
    request = model.replies[-1]
    assert (request.tools, request.must_call) == ([{"name": "b", "description": "Does it"}], True)
    assert (request.effort, request.schema, len(choice["message"]["tool_calls"])) == ("high", {"type": "object"}, 1)


def test_more_tools_than_the_window_holds_fail_only_a_call_that_needs_them(ada, model):
    tools = [{"type": "function", "function": {"name": f"tool_{number}"}} for number in range(900)]
    assert send(ada, ("u", "Hello"), tools=tools)["message"]["content"] == "Noted." and not model.replies[-1].tools
    assert "the tools" in complete(ada, "Hello", tools=tools, tool_choice="required").json()["error"]["message"]
