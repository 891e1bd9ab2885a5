"""What other assistants' exports hold beside plain messages."""

import json

import pytest

from imports.readers.talk import Omitted
from tests.imports.exports import asides, chatgpt, claude, found, node, read, texts


def test_chatgpt_keeps_canvases_and_reports_and_counts_the_rest():
    chat = chatgpt("a", "Write to the council", "abandoned")
    report = {"report_message": {"content": {"parts": ["Bins go out on Monday"]}}}
    calls = {
        "create": {"name": "Letter", "type": "document", "content": "Dear council"},
        "update": {"updates": [{"pattern": ".*", "replacement": "Dear all"}]},
    }
    made = {
        verb: {"content": {"text": json.dumps(call)}, "recipient": f"canmore.{verb}_textdoc"}
        for verb, call in calls.items()
    }
    chat["mapping"] |= {
        "3": node("1", "assistant", **made["create"]),
        "4": node("3", "tool", "Created"),
        "5": node("4", "assistant", **made["update"]),
        "6": node("5", "tool", "", metadata={"chatgpt_sdk": {"widget_state": json.dumps(report)}}),
    }
    export = [chat | {"current_node": "6"}]
    assert texts(export) == ["Write to the council", "Letter\n\nDear council", "Dear all", "Bins go out on Monday"]
    assert asides(export) == {Omitted.UNSEEN.value: 1, Omitted.BRANCH.value: 1}


def test_claude_keeps_artifacts_and_does_not_take_pasted_text_for_the_members():
    chat = claude("a", "Shorten this", "Here:")
    question, reply = chat["chat_messages"]
    question["attachments"] = [{"file_name": "paste.txt", "extracted_content": "I am diabetic"}]
    reply["content"] += [
        {"type": "tool_use", "name": "artifacts", "input": {"command": "create", "content": "A poem"}},
        {"type": "tool_use", "name": "web_search", "input": {"content": "unseen"}},
    ]
    said = [(each.speaker, each.text) for each in read([chat])[0].messages]
    assert said == [("paste.txt", "I am diabetic"), ("", "Shorten this"), ("", "Here:\n\nA poem")]


def test_claudes_memory_files_keep_whom_they_are_about():
    files = {"/profile.md": "- [stated] Keeps bees", "/people/mei.md": "---\nname: mei\n---\n- [stated] has asthma"}
    export = {"memory_files": [{"path": path, "content": text} for path, text in files.items()]}
    assert texts(export) == ["Keeps bees", "Mei: has asthma"]


def test_deepseek_follows_its_newest_branch_without_the_thinking():
    def step(parent, minute, **fragments):
        parts = [{"type": kind, "content": text} for kind, text in fragments.items()]
        return {"parent": parent, "message": {"inserted_at": f"2025-03-30T04:0{minute}:00+08:00", "fragments": parts}}

    mapping = {"root": {"message": None}, "1": step("root", 1, REQUEST="你好")}
    mapping |= {"3": step("1", 3, THINK="嗯", RESPONSE="你好！"), "2": step("1", 2, RESPONSE="旧的")}
    format, talk = found([{"id": "d", "title": "问候", "mapping": mapping}])[0]
    assert (format, [(each.role, each.text) for each in talk.messages]) == (
        "DeepSeek",
        [("user", "你好"), ("assistant", "你好！")],
    )


@pytest.mark.parametrize("is_tree", [False, True])
def test_librechat_is_read_flat_or_nested(is_tree):
    question = {"messageId": "1", "isCreatedByUser": True, "text": "Why?"}
    parts = [{"type": "think", "think": "hmm"}, {"type": "text", "text": {"value": "Because"}}]
    replies = [
        {"messageId": name, "parentMessageId": "1", "isCreatedByUser": False} | words
        for name, words in (("2", {"text": "abandoned"}), ("3", {"text": "", "content": parts}))
    ]
    held = {"messagesTree": [question | {"children": replies}]} if is_tree else {"messages": [question, *replies]}
    assert texts({"conversationId": "c"} | held) == ["Why?", "Because"]


def test_geminis_activities_become_a_conversation_for_each_sitting():
    def activity(clock, title, *html):
        replies = [{"html": each} for each in html]
        return {"header": "Gemini Apps", "title": title, "time": f"2025-03-02T{clock}:00Z", "safeHtmlItem": replies}

    export = [
        activity("18:00", "Prompted Later"),
        activity("09:06", "Used an Assistant feature"),
        activity("09:05", "Prompted And then?", "<ul><li>Wait</li><li>10<sup>3</sup> &amp; more</li></ul>"),
        activity("09:00", "Prompted How?", "<p>Dig</p><table><tr><td>1</td><td>2</td></tr></table>"),
    ]
    said = [[each.text for each in talk.messages] for talk in read(export)]
    assert said == [["Later"], ["How?", "Dig\n1 | 2", "And then?", "- Wait\n- 10^3 & more"]]
    assert asides(export).total() == 1


@pytest.mark.parametrize(
    ("you", "it"), [("You said:", "ChatGPT said:"), ("你说：", "ChatGPT 说："), ("You said:", "Chef said:")]
)
def test_a_copied_page_keeps_who_said_what_and_drops_the_pages_own_words(you, it):
    page = f"Skip to content\n{you}\nMei said:\nhi\n{it}\nThought for 4s\nHello\n\nChatGPT can make mistakes. Check it."
    assert [(each.role, each.text) for each in read(page)[0].messages] == [
        ("user", "Mei said:\nhi"),
        ("assistant", "Hello"),
    ]
    assert asides(page).total() == 3


def test_librechat_ends_on_the_branch_that_has_no_times_yet():
    def step(key, parent, **fields):
        return {"messageId": key, "parentMessageId": parent, "isCreatedByUser": not parent, "text": key} | fields

    dated = {"createdAt": "2024-05-01T16:35:11Z"}
    messages = [step("Hi", None, **dated), step("old", "Hi", **dated), step("new", "Hi")]
    assert texts({"conversationId": "c", "messages": messages}) == ["Hi", "new"]


def test_telegrams_html_gives_each_message_its_writer_and_time():
    def message(key, inner, name=""):
        date = f'<div class="pull_right date details" title="03.02.2025 14:2{key}:00 UTC+08:00">14:2{key}</div>'
        body = date + f'<div class="from_name">\n{name} \n</div>' * bool(name) + inner
        return f'<div class="message default clearfix" id="message{key}"><div class="body">{body}</div></div>'

    def forward(text, name=""):
        named = f'<div class="from_name">{name}<span class="date details"> 01.01.2025</span></div>' * bool(name)
        return f'<div class="forwarded body">{named}<div class="text">{text}</div></div>'

    page = (
        '<!DOCTYPE html><html><body><div class="page_header"><div class="text bold">\nFamily \n</div></div>'
        '<div class="message service" id="message-1"><div class="body details">3 February 2025</div></div>'
        '<div class="message service" id="message1"><div class="body details">Mei joined</div></div>'
        + message(2, '<div class="text">\nFish &amp; <b>chips</b><br>at 6\n</div>', "妈妈 ❤️")
        + message(3, '<div class="reply_to details">In reply to this</div><div class="text">好</div>')
        + message(4, forward("I am diabetic", "Jo"), "Ada via @gif")
        + message(5, forward("and coeliac"))
        + message(6, '<div class="media_wrap"><div class="body"><div class="title">Photo</div></div></div>')
    )
    [talk] = read(page)
    assert [(each.sender, each.text) for each in talk.messages] == [
        ("妈妈 ❤️", "Fish & chips\nat 6"),
        ("妈妈 ❤️", "好"),
        ("Jo", "I am diabetic"),
        ("Jo", "and coeliac"),
    ]
    assert (talk.title, talk.messages[0].time.isoformat()) == ("Family", "2025-02-03T06:22:00+00:00")
    assert asides(page) == {Omitted.NOTICE.value: 1, Omitted.MEDIA.value: 1}


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Mar 3, 2025, 9:30:00\u202fPM GMT+08:00", "2025-03-03 13:30"),
        ("3 Mar 2025, 21:30:00 CET", "2025-03-03 21:30"),
        ("2025年3月3日 GMT+8 下午9:30:00", "2025-03-03 13:30"),
        ("2025年3月3日 21:30:00 CST", "2025-03-03 21:30"),
    ],
)
def test_geminis_html_parts_the_prompt_from_its_time_and_reply(written, time):
    page = (
        f"<html><head><style>{'p{}' * 50_000}</style></head><body>"
        '<div class="outer-cell mdl-cell"><div class="mdl-grid"><div class="header-cell"><p>Gemini Apps<br></p></div>'
        '<div class="content-cell mdl-cell">Prompted&nbsp;Is 2 &lt; 3?<br>Be brief<br>Attached 1 file.<br>'
        f'-&nbsp;<a href="a.png">a.png</a><br>{written}<br><p>Yes:</p><ul><li>by one</li></ul><br></div></div></div>'
    )
    [talk] = read(page)
    assert [each.text for each in talk.messages] == ["Is 2 < 3?\nBe brief", "Yes:\n- by one"]
    assert f"{talk.messages[0].time:%F %R}" == time


def test_geminis_conversations_follow_their_links_where_it_gives_them():
    def activity(clock, chat):
        link = [{"url": f"https://gemini.google.com/app/{chat}"}]
        return {"header": "Gemini Apps", "title": f"Prompted {chat}", "time": f"2025-03-03T{clock}Z", "details": link}

    export = [activity("18:00", "a1"), activity("09:01", "a1"), activity("09:00", "b2")]
    assert [len(each.messages) for each in read(export)] == [2, 1]
