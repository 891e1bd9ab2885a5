"""What the web server does with bodies, over real connections to 127.0.0.1."""

import json
import os
import socket
import ssl
import subprocess
import sys
from http.client import HTTPResponse
from types import SimpleNamespace

import pytest
from django.conf import settings
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from natmem_site import bodies, gate
from tests.site.test_bodies import GB, PIECE, as_member
from tests.support.server import plain_http

# Far more than the system's buffers hold.
FLOOD = 2**27
CHUNKED = {"Transfer-Encoding": "chunked"}
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": 13,
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def head(line, headers):
    lines = [f"{line} HTTP/1.1", "Host: localhost", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode()


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def answer(link):
    response = HTTPResponse(link)
    response.begin()
    return SimpleNamespace(status=response.status, body=response.read())


@pytest.fixture
def link(live):
    with socket.create_connection(("127.0.0.1", live.port), timeout=60) as opened:
        yield opened


@pytest.fixture(scope="module")
def idler(certificate):
    """Speaks TLS, which puts a layer between Daphne and the connection."""
    variables = {"NATMEM_TLS_CERT": str(certificate / "cert"), "NATMEM_TLS_KEY": str(certificate / "key")}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "tests.site.idler", str(listener.fileno())]
        process = subprocess.Popen(command, env=os.environ | variables, pass_fds=[listener.fileno()])
        address = listener.getsockname()
    trust = ssl.create_default_context(cafile=certificate / "cert")
    yield SimpleNamespace(
        place=f"127.0.0.1:{address[1]}",
        trust=trust,
        link=lambda: trust.wrap_socket(socket.create_connection(address, timeout=60), server_hostname="127.0.0.1"),
    )
    process.kill()
    process.wait()


@pytest.mark.parametrize(
    ("headers", "start"),
    [({"Content-Length": GB}, b""), (CHUNKED, chunk(PIECE)), ({"Content-Length": GB} | HANDSHAKE, b"")],
    ids=["declared", "in chunks", "as a handshake"],
)
def test_a_refusal_comes_before_the_body_has_ended(link, headers, start):
    link.sendall(head("POST /api/v1/imports", headers) + start)
    assert answer(link).status == 401


def test_a_client_that_sends_everything_first_still_reads_the_refusal(link):
    link.sendall(head("POST /sign-in/", {"Content-Length": 300 * len(PIECE)}) + 300 * PIECE)
    assert b"Sign in before" in answer(link).body


def test_bodies_arrive_whole_one_after_another_on_a_connection(link, ada):
    headers = as_member(ada) | {"Content-Type": "application/json"}
    body = b"{" + 50 * PIECE + b'"messages": [{"role": "user", "text": "Hello"}]}'
    declared = head("POST /api/v1/conversations", headers | {"Content-Length": len(body)}) + body
    in_chunks = head("POST /api/v1/conversations", headers | CHUNKED) + chunk(body) + chunk(b"")
    for request in (declared, in_chunks, declared):
        link.sendall(request)
        assert len(json.loads(answer(link).body)["message_ids"]) == 1


def test_a_frame_of_too_many_values_closes_the_socket_with_its_code(live, ada):
    session = ada.pages.cookies[settings.SESSION_COOKIE_NAME]
    address = f"ws://127.0.0.1:{live.port}/chat/{ada.converse('Hello')['id']}/socket/"
    cookie = {"Cookie": f"{session.key}={session.value}"}
    with connect(address, origin=live.url, additional_headers=cookie, proxy=None) as opened:
        opened.send("[" + "[]," * bodies.MOST_JSON_VALUES)
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                opened.recv(60)
    assert closed.value.rcvd.code == gate.FRAME_TOO_BIG


@pytest.mark.parametrize(("line", "status"), [("POST /facts", 200), ("POST /facts?é", 400)])
def test_the_rest_of_an_answered_request_is_never_read_as_another(idler, line, status):
    rest = head("GET /facts", {})
    with idler.link() as link:
        link.sendall(head(line, {"Content-Length": len(rest)}))
        assert answer(link).status == status
        link.sendall(rest)
        assert link.recv(1) == b""


@pytest.mark.parametrize("is_socket", [False, True])
def test_nothing_more_is_read_while_the_application_takes_nothing(idler, is_socket):
    frame = b"\x82\xff" + len(PIECE).to_bytes(8) + bytes(4) + PIECE
    with idler.link() as link:
        link.sendall(head("GET /", HANDSHAKE if is_socket else {"Content-Length": GB}))
        assert not is_socket or b" 101 " in link.recv(1000)
        link.settimeout(0.5)
        with pytest.raises(TimeoutError):
            for _ in range(FLOOD // len(frame)):
                link.sendall(frame)


def test_a_download_waits_for_its_reader(idler):
    with idler.link() as link:
        link.sendall(head(f"GET /download?{FLOOD}", {}))
        response = HTTPResponse(link)
        response.begin()
        assert 0 < plain_http.get(f"https://{idler.place}/facts").json()["sent"] < FLOOD / 2
        assert sum(map(len, iter(lambda: response.read(2**20), b""))) == FLOOD


def test_a_socket_is_known_to_be_secure_and_no_header_moves_the_root(idler):
    moved = {"Daphne-Root-Path": "/static"}
    assert plain_http.get(f"https://{idler.place}/facts", headers=moved).json()["root"] == ""
    with connect(f"wss://{idler.place}/", ssl=idler.trust, additional_headers=moved, proxy=None) as opened:
        facts = json.loads(opened.recv(60))
    assert (facts["scheme"], facts["root"]) == ("wss", "")
