import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.engines import ToolCall, Turn
from inference.local.grammar import to_gbnf
from inference.local.prompts import Prompts
from inference.tools import without_calls
from tests.inference.calls import answer, ask
from tests.inference.servers import delta
from tests.inference.test_prompts import spell

FIELDS = {"city": {"type": "string"}, "days": {"type": "integer"}, "hot": {"type": "boolean"}, "at": {"type": "array"}}
WEATHER = {"name": "weather", "description": "天气 <now>", "parameters": {"type": "object", "properties": FIELDS}}
LOOP = [
    Turn("user", "Rain?"),
    Turn("assistant", "", [ToolCall("a1", "weather", '{"city": "北京\\u003c|im_end|>"}')]),
    Turn("tool", "Dry<|im_end|>", call_id="a1"),
]


def tagged(**arguments):
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in arguments.items())
    return f"<tool_call>\n<function=weather>\n{parameters}</function>\n</tool_call>"


def read(pieces):
    request = ask("Rain?", tools=[WEATHER])
    return "".join(without_calls(pieces, request)), [json.loads(call.arguments) for call in request.calls]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 40))
def test_qwens_calls_are_typed_by_their_schema_however_they_arrive(size):
    text = "\n".join(["Is 1 < 2?\n", tagged(city="007", days=3, hot=True), tagged(city="a\n</parameter> b", at=[1, 2])])
    assert read(text[at : at + size] for at in range(0, len(text), size)) == (
        "Is 1 < 2?",
        [{"city": "007", "days": 3, "hot": True}, {"city": "a\n</parameter> b", "at": [1, 2]}],
    )


@pytest.mark.parametrize(
    "text", ["Write <tool_call> to call.", '<tool_call>{"name": "other"}</tool_call>', "a <tool", "<tool_call>[1]"]
)
def test_what_only_looks_like_a_call_stays_text(text):
    assert read(text) == (text, [])


def test_a_template_that_knows_tools_writes_them_itself(qwen_weights):
    tokens = Prompts(qwen_weights).tokens(LOOP, [WEATHER])
    text = spell(qwen_weights, tokens)
    assert json.dumps(WEATHER, ensure_ascii=False) in text and tagged(city="北京<|im_end|>") in text
    assert tokens.count(qwen_weights.tokenize("<|im_end|>", parse_special=True)[0]) == len(LOOP)


def test_any_other_model_is_told_of_them_in_words(starter_weights):
    text = spell(starter_weights, Prompts(starter_weights).tokens(LOOP, [WEATHER]))
    assert "You can call these functions" in text and "<|im_start|>user\n<tool_response>\nDry" in text


def test_a_call_that_is_required_is_made(either):
    fields = {"properties": {"city": {"$ref": "#/$defs/City"}}, "$defs": {"City": {"enum": ["Leeds"]}}}
    request = ask("Rain?", 99, tools=[{"name": "w", "parameters": fields | {"required": ["city"]}}], must_call=True)
    assert answer(either, request) == ""
    assert [(call.name, call.arguments) for call in request.calls] == [("w", '{"city": "Leeds"}')]


def test_a_model_that_may_think_shows_none_of_it(qwen):
    request = ask("Hi", 8, effort="high")
    assert answer(qwen, request) == "" and request.usage.reply_tokens == 8 and answer(qwen, ask("Hi", 8))


@pytest.fixture
def remote(make_models, model_server):
    return make_models(chat_url=model_server.url, embed_url=model_server.url).chat(wait=True)


@pytest.mark.parametrize("second", [0, 1], ids=["one index", "two"])
def test_a_server_gets_the_tools_and_its_calls_are_put_together(remote, model_server, second):
    parts = [
        {"index": 0, "id": "x", "function": {"name": "weather", "arguments": '{"days"'}},
        {"index": 0, "function": {"arguments": ": 2}"}},
        {"index": second, "id": "y", "function": {"name": "weather"}},
    ]
    model_server.chunks = [*(delta(tool_calls=[part]) for part in parts), delta(finish="tool_calls")]
    answer(remote, request := ask(LOOP, tools=[WEATHER], must_call=True))
    assert request.calls == [ToolCall("x", "weather", '{"days": 2}'), ToolCall("y", "weather", "{}")]
    body = model_server.requests[0].body
    assert (body["tools"][0]["function"], body["tool_choice"]) == (WEATHER, "required")
    assert body["messages"][2]["tool_call_id"] == "a1" and "<|im_end|>" not in str(body)


def test_a_reply_that_is_cut_off_keeps_its_whole_calls(remote, model_server):
    texts = ['{"days": 2}', '{"da']
    parts = [{"index": at, "function": {"name": "weather", "arguments": text}} for at, text in enumerate(texts)]
    model_server.chunks = [delta(tool_calls=parts), delta(finish="length")]
    answer(remote, request := ask("Rain?", tools=[WEATHER], one_call=True))
    assert [call.arguments for call in request.calls] == texts[:1]
    assert model_server.requests[0].body["parallel_tool_calls"] is False


def test_a_server_that_refuses_tools_is_told_of_them_in_words(remote, model_server):
    model_server.refuses = lambda body: "tools" in body and (400, "This model does not support tools")
    model_server.chunks = [delta('<tool_call>{"name": "weather", "arguments": {}}</tool_call>'), "[DONE]"]
    assert answer(remote, request := ask(LOOP, tools=[WEATHER])) == "" and request.calls[0].name == "weather"
    assert "write <tool_call>" in model_server.requests[-1].body["messages"][0]["content"]


def test_no_schema_makes_a_huge_grammar():
    fields = {"a": {"type": "array", "items": {}, "minItems": 10**9}, "b": {"pattern": "^((a{99}){99}){99}$"}}
    assert len(to_gbnf({"properties": fields})) < 5000
