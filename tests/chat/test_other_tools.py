"""The OpenAI-style endpoint and the MCP server, through their official clients."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from accounts import tokens
from inference.engines import ModelError, ToolCall
from tests.support.people import tables_holding

WEATHER = {"name": "weather", "parameters": {"type": "object", "properties": {"day": {"type": "integer"}}}}


def client(live, token):
    return openai.OpenAI(base_url=f"{live.url}/v1", api_key=token, max_retries=0)


def ask(api, *talk, **options):
    """The talk alternates, and starts with the user."""
    messages = [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(talk)]
    return api.chat.completions.create(**{"model": "natmem", "messages": messages} | options)


def logs(person, **query):
    conversations = person.call("GET", "/conversations", query)["items"]
    return [[message["text"] for message in person.log(each["id"])] for each in conversations]


@pytest.fixture
def api(live, ada):
    return client(live, ada.token)


def test_memory_is_written_and_read(api, model):
    assert ask(api, "My locker code is K-4719").choices[0].message.content == "Noted."
    messages = [{"role": "system", "content": "Be terse."}, {"role": "user", "content": "What is my locker code?"}]
    ask(api, messages=messages)
    assert "K-4719" in model.replies[-1].turns[-1].text
    assert model.replies[-1].turns[0].text.endswith("Be terse.")


def test_a_stream_comes_in_pieces_and_ends_at_a_stop_sequence(api, model):
    model.answer = "One two three. END four"
    chunks = list(ask(api, "Count", stream=True, stop=". END", stream_options={"include_usage": True}))
    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks[:-1]]
    assert ("".join(pieces), chunks[-2].choices[0].finish_reason) == ("One two three", "stop")
    assert len(pieces) > 3
    assert chunks[-1].usage is not None


def test_a_resent_history_is_stored_once_even_when_trimmed_or_retried(api, ada, model):
    model.answer = lambda request: f"Reply {len(model.replies)}"
    ask(api, "An old question", "An old answer", "yes")
    ask(api, "An old question", "An old answer", "yes", "Reply 1", "yes")
    ask(api, "yes", "Reply 2", "The end")
    ask(api, "yes", "Reply 2", "The end")
    stored = ["An old question", "An old answer", "yes", "Reply 1", "yes", "Reply 2", "The end", "Reply 4"]
    assert logs(ada) == [stored]


def test_a_resent_history_brings_back_nothing_that_was_deleted(api, ada, model):
    model.answer = "K-4719, got it."
    ask(api, "My locker code is K-4719")
    ada.call("DELETE", f"/conversations/{ada.call('GET', '/conversations')['items'][0]['id']}")
    model.answer = "Sunny."
    ask(api, "My locker code is K-4719", "K-4719, got it.", "And the weather?")
    assert "4719" not in model.last_prompt
    assert not tables_holding("K-4719")


def test_the_model_name_picks_the_persona(api, model):
    assert [each.id for each in api.models.list()] == ["natmem", "natmem-project-partner", "natmem-companion"]
    ask(api, "Hello", model="natmem-companion")
    assert model.replies[-1].turns[0].text.startswith("You are a companion")
    with pytest.raises(openai.NotFoundError, match="no such model"):
        ask(api, "Hello", model="gpt-4")


def test_a_read_only_token_recalls_and_stores_nothing(live, ada, model):
    ada.remember("My locker code is K-4719")
    ask(client(live, tokens.add(ada.member, "reader", read_only=True)), "Zanzibar! What is my locker code?")
    assert "K-4719" in model.last_prompt
    assert not tables_holding("Zanzibar")


def test_a_tied_token_talks_in_its_project(live, ada, garden, model):
    ada.remember("My locker code is K-4719")
    ask(client(live, tokens.add(ada.member, "shed", project=garden)), "What is my locker code?")
    assert "K-4719" not in model.last_prompt
    assert (len(logs(ada, project_id=garden.id)), logs(ada)) == (1, [])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"tools": [{"type": "custom", "custom": {"name": "f"}}]}, "tools"),
        ({"tool_choice": {"type": "function", "function": {"name": "f"}}}, "tool_choice"),
        ({"n": 2}, "`n`"),
        ({"temperature": 9}, "temperature"),
        ({"messages": [{"role": "user", "content": "a\0"}]}, "NUL"),
        ({"messages": [{"role": "user", "content": " "}]}, "empty"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(api, options, named):
    with pytest.raises(openai.BadRequestError, match=named):
        ask(api, "Hello", **options)


def test_errors_have_openai_s_shape(live, api, model):
    with pytest.raises(openai.AuthenticationError) as refused:
        ask(client(live, "wrong"), "Hello")
    assert (refused.value.type, refused.value.code) == ("invalid_request_error", "invalid_api_key")
    model.answer = ModelError("down")
    with pytest.raises(openai.InternalServerError) as failed:
        ask(api, "Hello", stream=True)
    assert (failed.value.status_code, failed.value.code) == (503, "model_unavailable")


def over_mcp(live, token, use):
    async def run():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        async with http, Client(streamable_http_client(f"{live.url}/mcp", http_client=http)) as session:
            return await use(session)

    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, run()).result()


def test_mcp_remembers_recalls_lists_corrects_and_forgets(live, ada, ben):
    def call(person, tool, **arguments):
        return over_mcp(live, person.token, lambda session: session.call_tool(tool, arguments))

    fact = call(ada, "remember", text="My locker code is K-4719").structured_content["id"]
    assert "K-4719" in call(ada, "recall", query="What is my locker code?").structured_content["items"][0]["text"]
    assert "no such memory" in call(ben, "forget", id=fact).content[0].text
    call(ada, "correct", id=fact, text="My locker code is K-5000")
    assert [each["text"] for each in call(ada, "list").structured_content["items"]] == ["My locker code is K-5000"]
    assert not call(ada, "forget", id=fact).is_error
    assert ada.memories() == []


def test_mcp_gives_a_read_only_token_no_tool_that_writes(live, ada):
    listed = over_mcp(live, tokens.add(ada.member, "reader", read_only=True), lambda session: session.list_tools())
    assert {tool.name for tool in listed.tools} == {"recall", "agenda", "list", "subjects", "subject"}


def test_mcp_recall_tells_what_a_reply_would_be_told_of_a_record(live, ada):
    ada.remember("Return the drill to Mei", due_at="2041-05-03T12:00:00Z")
    found = over_mcp(live, ada.token, lambda session: session.call_tool("recall", {"query": "Mei's drill?"}))
    assert "due 2041-05-03" in found.structured_content["items"][0]["note"]
    listed = over_mcp(live, ada.token, lambda session: session.call_tool("agenda", {"first": "2041-05-01"}))
    assert [item["start"] for item in listed.structured_content["items"]] == ["2041-05-03"]


def test_mcp_offers_no_subscription_and_refuses_a_large_request_in_json(live, ada):
    async def listen(session):
        async with session.listen(tools_list_changed=True):
            pass

    with pytest.raises(ExceptionGroup) as refused:
        over_mcp(live, ada.token, listen)
    assert refused.group_contains(Exception, match="Method not found")
    headers = {"Authorization": f"Bearer {ada.token}", "Accept": "application/json"}
    answers = [httpx2.post(f"{live.url}/mcp", json="x" * (size * 2**20), headers=headers) for size in (5, 33)]
    assert [each.status_code for each in answers] == [400, 413] and all(each.json() for each in answers)


@pytest.mark.parametrize("stream", [False, True])
def test_a_tool_loop_stores_only_the_question_and_the_answer(api, ada, model, stream):
    def calling(request):
        if request.turns[-1].role == "tool":
            return "It is dry."
        request.calls.extend(ToolCall(f"c{day}", "weather", f'{{"day": {day}}}') for day in (1, 2))
        return "Let me look."

    def turn():
        options = {"model": "natmem", "messages": messages, "tools": [{"type": "function", "function": WEATHER}]}
        if not stream:
            return api.chat.completions.create(**options).choices[0]
        with api.chat.completions.stream(**options) as events:
            return events.get_final_completion().choices[0]

    ada.remember("My allotment is in Leeds")
    model.answer, messages = calling, [{"role": "user", "content": "Will it rain on my allotment?"}]
    first = turn()
    assert (first.finish_reason, [each.id for each in first.message.tool_calls]) == ("tool_calls", ["c1", "c2"])
    results = [{"role": "tool", "tool_call_id": each, "content": "I live in Zanzibar"} for each in ("c1", "c2")]
    messages += [first.message.model_dump(exclude_none=True), *results]
    assert turn().message.content == "It is dry."
    turns = model.replies[-1].turns
    assert "Leeds" in turns[1].text and turns[2].calls[1].arguments == '{"day": 2}' and turns[4].call_id == "c2"
    assert logs(ada) == [["Will it rain on my allotment?", "It is dry."]] and not tables_holding("Zanzibar")


def test_embeddings_come_from_the_embedder_and_leave_nothing(api):
    packed, plain = (
        api.embeddings.create(model="any", input=["Zanzibar", "你好"], **options).data
        for options in ({}, {"encoding_format": "float"})
    )
    assert packed == plain and sum(x * x for x in plain[1].embedding) == pytest.approx(1, abs=1e-3)
    assert not tables_holding("Zanzibar")
    with pytest.raises(openai.BadRequestError, match="Send text"):
        api.embeddings.create(model="any", input=[[1, 2]])


@pytest.mark.parametrize("path", ["/v1/models", "/api/v1/memories", "/mcp"])
def test_another_sites_page_may_call_with_a_token_but_never_with_a_cookie(ada, path):
    origin = {"Origin": "http://localhost:5173"}
    asked = ada.pages.options(path, headers=origin | {"Access-Control-Request-Method": "POST"})
    assert asked.status_code == 204 and "Authorization" in asked["Access-Control-Allow-Headers"]
    refused = ada.pages.get(path, headers=origin)
    assert (refused.status_code, refused["Access-Control-Allow-Origin"]) == (401, "*")
    assert "Access-Control-Allow-Credentials" not in asked
    assert "Access-Control-Allow-Origin" not in ada.pages.get("/", headers=origin)


def test_a_container_is_answered_and_another_host_is_told_the_setting(ada):
    def listed(host):
        return ada.pages.get("/v1/models", headers={"Host": host, "Authorization": f"Bearer {ada.token}"})

    assert listed("host.docker.internal:8000").status_code == 200
    assert "NATMEM_ALLOWED_HOSTS" in listed("natmem.example").json()["error"]["message"]
