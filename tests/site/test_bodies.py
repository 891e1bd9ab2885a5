"""Limits on what a request sends. The application is called in this process, and given pieces as it asks for them."""

import asyncio
import json
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from accounts import tokens
from accounts.api import MOST_IDS
from chat.completions.calls import Call
from natmem_site import bodies, gate
from natmem_site.api import MOST_FAULTS, api
from natmem_site.asgi import application
from tests.support.server import apart

PIECE = b" " * 2**16
GB = 10**9
FORM = {"content_type": "multipart/form-data; boundary=edge"}


def post(path, size, *, declared=True, body=b"", stops_at=None, **headers):
    """Sends `size` bytes, unless it is answered first. `taken` is how many were asked for until then."""
    answer = SimpleNamespace(taken=0, status=None, text="")

    async def receive():
        if answer.taken >= (stops_at or size):
            await asyncio.Future()
        if answer.status:
            return {"type": "http.disconnect"}
        piece = (body[answer.taken :][: len(PIECE)] or PIECE)[: size - answer.taken]
        answer.taken += len(piece)
        return {"type": "http.request", "body": piece, "more_body": answer.taken < size}

    async def send(message):
        answer.status = message.get("status", answer.status)
        answer.text += message.get("body", b"").decode()

    headers |= {"host": "localhost"} | ({"content_length": str(size)} if declared else {})
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": path, "headers": pairs, "client": ("127.0.0.1", 1)}
    apart(asyncio.run, application(scope, receive, send))
    return answer


def as_member(person):
    session = person.pages.cookies[settings.SESSION_COOKIE_NAME]
    return {"authorization": f"Bearer {tokens.add(person.member, 'test')}", "cookie": f"{session.key}={session.value}"}


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/v1/imports", 401, '"detail": "Send a valid token'),
        ("/v1/chat/completions", 401, '"code": "invalid_api_key"'),
        ("/mcp", 401, "Send a valid token"),
        ("/sign-in/", 413, "Sign in before"),
        ("/memory/documents/add/", 413, "Sign in before"),
        ("/nowhere", 413, "Sign in before"),
    ],
)
def test_a_stranger_is_refused_before_the_body_is_read(db, path, status, words, declared):
    answer = post(path, GB, declared=declared, authorization="Bearer natmem_x", cookie="natmem_session=" + "x" * 32)
    assert answer.status == status and words in answer.text
    assert answer.taken == (0 if declared else len(PIECE))


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("path", "megabytes"),
    [("/api/v1/memories", 32), ("/v1/chat/completions", 32), ("/api/v1/documents", 50), ("/personas/import/", 30)],
)
def test_a_member_is_refused_at_the_routes_limit(ada, path, megabytes, declared):
    answer = post(path, GB, declared=declared, **FORM, **as_member(ada))
    assert answer.status == 413 and f"limit of {megabytes} MB" in answer.text
    assert answer.taken <= (0 if declared else (megabytes + 2) * 2**20)


def test_an_import_takes_more_than_any_other_request(ada):
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="talk.txt"\r\n\r\n'
    form = head + b"Ada: hello\n" * 3_200_000 + b"\r\n--edge--\r\n"
    headers = as_member(ada) | FORM
    assert len(form) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    answer = post("/api/v1/imports", len(form), body=memoryview(form), **headers)
    assert answer.status == 200 and json.loads(answer.text)["file_names"] == ["talk.txt"]


def test_only_a_form_with_a_file_gets_an_uploads_limit(ada):
    answer = post("/api/v1/imports", GB, content_type="application/x-www-form-urlencoded", **as_member(ada))
    assert answer.status == 413 and "limit of 32 MB" in answer.text


def test_an_upload_that_falls_silent_is_dropped(ada, monkeypatch):
    monkeypatch.setattr(gate, "SILENCE_SECONDS", 0.05)
    answer = post("/api/v1/imports", GB, stops_at=len(PIECE), **FORM, **as_member(ada))
    assert answer.status == 408 and "stopped before its end" in answer.text


def test_a_frame_of_too_many_values_closes_its_socket_unparsed():
    frames, sent, heard = [{"text": "[" + "[]," * bodies.MOST_JSON_VALUES}, {"text": '"' + "," * 10**6 + '"'}], [], []

    async def receive():
        return {"type": "websocket.receive"} | frames.pop()

    async def send(message):
        sent.append(message)

    async def consumer(scope, receive, send):
        heard.extend([(await receive())["type"] for _ in range(2)])

    apart(asyncio.run, gate.guarding_sockets(consumer)({}, receive, send))
    assert heard == ["websocket.receive", "websocket.disconnect"] and sent[0]["code"] == gate.FRAME_TOO_BIG


def test_every_call_that_takes_a_file_has_a_limit_of_its_own():
    operations = [each for path in api.get_openapi_schema()["paths"].values() for each in path.values()]
    taking = [each for each in operations if "multipart/form-data" in each.get("requestBody", {}).get("content", {})]
    limited = [name.removeprefix("api:") for name in bodies.UPLOADS if name.startswith("api:")]
    assert len(taking) == len(limited) and all(each["operationId"].endswith(tuple(limited)) for each in taking)


@pytest.mark.parametrize(
    ("path", "sent", "status", "words"),
    [
        ("/memories/forget", {"ids": ["x"] * 10_000}, 422, "uuid_parsing"),
        ("/memories/forget", {"ids": [str(uuid4())] * (MOST_IDS + 1)}, 422, "at most 20000"),
        ("/conversations", {"messages": [{}] * 1000}, 422, "missing"),
        ("/conversations", {"messages": [{}] * bodies.MOST_JSON_VALUES}, 413, "300,000 JSON values"),
    ],
    ids=["bad ids", "many ids", "bad messages", "many values"],
)
def test_a_long_list_gets_a_short_answer(ada, path, sent, status, words):
    body = json.dumps(sent).encode()
    answer = post(f"/api/v1{path}", len(body), body=body, **as_member(ada))
    assert answer.status == status and words in answer.text and len(answer.text) < 200 * MOST_FAULTS


@pytest.mark.parametrize(
    "wrong", [{"messages": [{}] * 99}, {"messages": [{"role": "user", "content": [1] * 99}]}, {"stop": [1] * 99}]
)
def test_a_completion_is_checked_only_as_far_as_a_lists_first_fault(wrong):
    with pytest.raises(ValidationError) as invalid:
        Call.model_validate({"model": "natmem", "messages": [{"role": "user"}]} | wrong)
    assert invalid.value.error_count() <= 2


@given(st.lists(st.text('\\",[{a'), min_size=1, max_size=12))
def test_only_values_count_as_values_whatever_their_text(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bodies, "MOST_JSON_VALUES", 6)
        assert bodies.has_too_many_values(json.dumps(texts).encode()) == (len(texts) > 6)
