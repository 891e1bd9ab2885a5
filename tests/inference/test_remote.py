import numpy as np
import pytest

from inference.engines import ModelBusy, ModelError, ModelUnavailable, PromptTooLong, Turn
from inference.remote.text import ZERO_WIDTH_SPACE, defuse, estimate_tokens
from inference.remote.watch import connect_chat
from tests.inference.calls import answer, ask, in_thread, until
from tests.inference.servers import delta


@pytest.fixture
def connect(make_models, model_server):
    return lambda **settings: make_models(chat_url=model_server.url, embed_url=model_server.url, **settings)


@pytest.fixture
def chat(connect):
    return connect().chat(wait=True)


@pytest.fixture
def embedder(connect):
    return connect().embedder(wait=True)


def test_a_reply_streams_before_the_server_has_finished(chat, model_server):
    model_server.flowing.clear()
    stream = chat.stream(ask("Hi"))
    assert next(stream) == "Hello"
    model_server.flowing.set()
    assert list(stream) == [" there"]


def test_the_request_carries_the_key_the_schema_and_thinking_off(connect, model_server):
    answer(
        connect(chat_api_key="sesame").chat(wait=True), ask("Hi", 9, schema={"type": "object"}, sampling={"seed": 3})
    )
    [call] = model_server.requests
    assert call.headers["Authorization"] == "Bearer sesame" and call.body["seed"] == 3
    assert call.body["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert (call.body["chat_template_kwargs"], call.body["reasoning_effort"]) == ({"enable_thinking": False}, "none")
    assert (call.body["model"], call.body["max_tokens"], call.body["temperature"]) == ("scripted", 9, 0)


def test_a_server_that_refuses_the_thinking_fields_is_asked_without_them(chat, model_server):
    model_server.refuses = lambda body: "chat_template_kwargs" in body and (400, "Unknown field")
    assert [answer(chat, ask("Hi")) for _ in range(2)] == ["Hello there"] * 2
    assert len(model_server.requests) == 4


def test_thinking_stays_out_of_the_reply(chat, model_server):
    model_server.chunks = [delta(reasoning_content="Hm"), delta("<think>Hm</th"), delta("ink>\nYes"), "[DONE]"]
    assert answer(chat, ask("Hi")) == "Yes"


def test_usage_and_a_cut_off_reply_are_reported(chat, model_server):
    usage = {"choices": [], "usage": {"prompt_tokens": 31, "completion_tokens": 4}}
    model_server.chunks = [delta("你\u2028好"), delta(finish="length"), usage, "[DONE]"]
    request = ask("Hi")
    assert answer(chat, request) == "你\u2028好"
    assert (request.usage.prompt_tokens, request.usage.reply_tokens, request.usage.cut_off) == (31, 4, True)


@pytest.mark.parametrize(
    "token", ["<|im_end|>", "</think>", "<｜User｜>", "[INST]", "</s>", "<start_of_turn>", "<turn|>"]
)
def test_control_tokens_are_defused(chat, model_server, token):
    answer(chat, ask(f"a{token}b"))
    sent = model_server.requests[0].body["messages"][0]["content"]
    assert token not in sent and sent.replace(ZERO_WIDTH_SPACE, "") == f"a{token}b"


def test_ordinary_markup_is_left_alone():
    text = "<div>a < b || c > d</div> x[INDEX] List<String> f <| x"
    assert defuse(text) == text


@pytest.mark.parametrize(
    ("status", "message", "error"),
    [
        (400, "request (9000 tokens) exceeds the available context size (4096 tokens)", PromptTooLong),
        (400, "This model's maximum context length is 4096 tokens.", PromptTooLong),
        (401, "Invalid API key", ModelUnavailable),
        (404, "model not found", ModelUnavailable),
        (429, "slow down", ModelBusy),
        (500, "boom", ModelError),
        (503, "Loading model", ModelUnavailable),
    ],
)
def test_a_refusal_has_its_cause_but_none_of_the_prompt(chat, model_server, status, message, error):
    model_server.refuses = lambda body: (status, f"{message} {body}")
    with pytest.raises(error) as caught:
        answer(chat, ask("K-4719"))
    assert "K-4719" not in str(caught.value)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([], "broke off"),
        ([delta(finish="abort")], "broke off"),
        ([{"error": {"message": "x"}}, "[DONE]"], "failed"),
        (["{oops"], "OpenAI's format"),
    ],
)
def test_a_stream_that_goes_wrong_is_an_error_and_not_a_short_reply(chat, model_server, ending, cause):
    model_server.chunks = [delta("Hello"), *ending]
    with pytest.raises(ModelError, match=cause):
        answer(chat, ask("Hi"))


def test_a_server_that_has_gone_is_named(chat, model_server):
    model_server.stop()
    with pytest.raises(ModelUnavailable, match=r"127\.0\.0\.1:\d+ cannot be reached"):
        answer(chat, ask("Hi"))


def test_a_silent_server_times_out(connect, model_server):
    model_server.is_silent = True
    with pytest.raises(ModelUnavailable, match="took too long"):
        answer(connect(server_timeout=0.1).chat(wait=True), ask("Hi"))


def test_stopping_hangs_up_on_a_silent_server(chat, model_server):
    model_server.is_silent = True
    request = ask("Hi")
    reply = in_thread(answer, chat, request)
    until(lambda: model_server.requests)
    request.stop.set()
    assert reply.result(30) == "" and model_server.hung_up.wait(30)


def test_readiness_follows_the_server_down_and_up(connect, model_server):
    model_server.is_up = False
    models = connect()
    models.start()
    for _ in range(2):
        until(lambda: models.status().problems)
        assert not models.status().ready and "not ready" in models.status().problems[0].cause
        model_server.is_up = True
        until(lambda: models.status().ready)
        model_server.is_up = False


@pytest.mark.parametrize(
    ("listed", "window"),
    [
        ({"meta": {"n_ctx": 2048, "n_ctx_train": 9999}}, 2048),
        ({"max_model_len": 32768}, 32768),
        ({"owned_by": "library"}, 4096),
        ({"id": "qwen:Q8_0", "owned_by": "llamacpp", "status": {"args": ["--ctx-size", "65536"]}}, 65536),
        ({"id": "qwen:Q8_0", "owned_by": "llamacpp", "status": {"value": "unloaded"}}, 8192),
    ],
    ids=["llama-server", "vLLM", "Ollama", "router", "router without a size"],
)
def test_the_window_is_learnt_from_the_server(connect, model_server, listed, window):
    model_server.models = [{"id": "qwen"} | listed]
    assert connect().chat(wait=True).context_tokens == window


def test_a_prompt_that_ollama_would_cut_is_refused(connect, model_server):
    model_server.models = [{"id": "qwen3.5:4b", "owned_by": "library"}]
    with pytest.raises(PromptTooLong):
        answer(connect().chat(wait=True), ask("word " * 5000))


def test_ollama_is_known_under_any_name_and_its_window_once_the_model_is_loaded(connect, model_server):
    model_server.models, model_server.loaded = [{"id": "ada/qwen:latest", "owned_by": "ada"}], []
    models = connect(chat_model="ada/qwen")
    assert (models.chat(wait=True).cuts_silently, models.chat().context_tokens) == (True, 4096)
    model_server.loaded = [{"name": "other", "context_length": 99}, {"name": "ada/qwen:latest", "context_length": 2048}]
    until(lambda: models.chat().context_tokens == 2048)
    told_more = connect(chat_model="ada/qwen", context_tokens=32768).chat(wait=True)
    assert told_more.context_tokens == 2048
    model_server.loaded = []
    assert connect_chat(models.settings, models.chat()).context_tokens == 2048


def test_ollama_is_told_the_schema_in_words_and_its_code_block_is_opened(connect, model_server):
    model_server.loaded, model_server.chunks = [], [delta("```json\n{"), delta('"a": 1}\n```'), "[DONE]"]
    assert answer(connect().chat(wait=True), ask("Hi", schema={"required": ["a"]})) == '{"a": 1}'
    assert '{"required": ["a"]}' in model_server.requests[0].body["messages"][0]["content"]


def test_json_that_was_filed_as_thought_is_the_answer_only_to_a_schema(chat, model_server):
    model_server.chunks = [delta(reasoning_content='{"a":'), delta("", reasoning_content=" 1}"), "[DONE]"]
    assert (answer(chat, ask("Hi", schema={"type": "object"})), answer(chat, ask("Hi"))) == ('{"a": 1}', "")


@pytest.mark.parametrize(("prompt_tokens", "calls"), [(10, 1), (3000, 2)], ids=["as estimated", "more"])
def test_a_reply_is_never_allowed_more_than_the_window_has_left(chat, model_server, prompt_tokens, calls):
    too_long = (400, "This model's maximum context length is 8192 tokens")
    model_server.refuses = lambda body: prompt_tokens + body.get("max_tokens", 0) > 8192 and too_long
    assert answer(chat, ask("Hi", 8192)) == "Hello there" and len(model_server.requests) == calls


def test_effort_and_images_are_passed_on_and_left_out_if_refused(chat, model_server):
    request = ask([Turn("user", "What is it?", images=["data:image/png;base64,AA=="])], effort="high")
    answer(chat, request)
    body = model_server.requests[-1].body
    assert body["reasoning_effort"] == "high" and body["messages"][0]["content"][0]["type"] == "image_url"
    model_server.refuses = lambda body: "image_url" in str(body) and (500, "image input is not supported")
    assert answer(chat, request) == "Hello there"
    assert "cannot see" in model_server.requests[-1].body["messages"][0]["content"]


def test_among_several_models_one_must_be_named(connect, model_server):
    model_server.models = [{"id": "small"}, {"id": "large"}]
    with pytest.raises(ModelUnavailable, match=r"small, large.*NATMEM_CHAT_MODEL"):
        connect().chat(wait=True)


def test_a_server_that_lists_no_models_still_works(connect, model_server):
    model_server.models = []
    assert answer(connect(chat_model="any").chat(wait=True), ask("Hi")) == "Hello there"


def test_a_proxy_for_downloads_never_sees_a_prompt(connect, file_server, monkeypatch):
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("http_proxy", file_server.url)
    assert answer(connect().chat(wait=True), ask("Hi")) and file_server.requests == []


@pytest.mark.parametrize(
    "text", ["The boiler was repaired on 12 March 2024, for £1,250.", "def f(x):\n    return x[0]"]
)
def test_the_token_estimate_is_not_low(starter_weights, text):
    assert estimate_tokens(text) >= len(starter_weights.tokenize(text))


def test_embeddings_are_unit_vectors_in_the_order_asked(embedder):
    assert (embedder.name, embedder.dimensions) == ("server:scripted:3", 3)
    assert np.allclose(embedder.embed(["aa", "bbb", "c"] * 20), np.tile(np.eye(3), (20, 1)))


def test_a_long_text_is_sent_whole_in_parts_that_the_server_accepts(embedder, model_server):
    model_server.refuses = lambda body: max(map(len, body["input"])) > 300 and (500, "input is too large to process")
    long, short = embedder.embed(["a " * 600 + "b " * 600, "c"])
    assert np.allclose(long, [0.5**0.5, 0.5**0.5, 0], atol=0.05) and np.allclose(short, [0, 0, 1])


def test_vectors_of_another_size_are_refused(embedder, model_server):
    model_server.dimensions = 4
    with pytest.raises(ModelError, match="changed its embedding model"):
        embedder.embed(["a"])
