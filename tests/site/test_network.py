"""The home network and HTTPS. Every connection here is to 127.0.0.1."""

import asyncio
import os
import socket
import ssl
import subprocess
import sys
from types import SimpleNamespace

import httpx
import psutil
import pytest
from django.conf import settings
from django.test import override_settings
from websockets.sync.client import connect

from natmem_site import addresses
from natmem_site.asgi import application
from natmem_site.proxies import behind_proxies
from operations import network, tls
from operations.folders import StartError
from tests.support.people import PASSWORD
from tests.support.server import Server, apart, eventually


@pytest.fixture
def laptop(monkeypatch):
    """A machine with Wi-Fi, Docker and Avahi. Returns its addresses, by card."""
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20"}

    def listed():
        return {name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in cards.items()}

    monkeypatch.setattr(psutil, "net_if_addrs", listed)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(cards, SimpleNamespace(isup=True)))
    monkeypatch.setattr(network, "local_name", lambda: "attic.local")
    monkeypatch.setattr(network, "answers_to_local_name", lambda: True)
    return cards


def test_the_start_prints_the_address_for_a_phone_with_a_code_and_a_lasting_name(db, laptop, capsys):
    addresses.announce(addresses.of("0.0.0.0", 8000), "0.0.0.0")
    printed = capsys.readouterr().out
    assert "open http://192.168.1.20:8000/" in printed and "Bookmark http://attic.local:8000/" in printed
    assert printed.count("█") > 100 and "others on this network can read" in printed


@pytest.mark.parametrize(
    ("host", "wlan", "https", "warnings"),
    [
        ("0.0.0.0", "203.0.113.7", False, ["others on this network can read", "203.0.113.7 is a public address"]),
        ("0.0.0.0", "127.0.0.2", False, ["others on this network can read"]),
        ("0.0.0.0", "203.0.113.7", True, []),
        ("127.0.0.1", "203.0.113.7", False, []),
    ],
)
def test_the_start_says_who_can_read_and_who_is_refused(db, laptop, capsys, host, wlan, https, warnings):
    laptop.update(wlan0=wlan, docker0="127.0.0.3")
    with override_settings(HTTPS=https):
        addresses.announce(addresses.of(host, 8000), host)
    printed = capsys.readouterr().out
    assert all(each in printed for each in warnings) and printed.count("plain HTTP") == len(warnings)


def test_on_loopback_no_other_address_is_offered_or_accepted(laptop):
    assert addresses.of("127.0.0.1", 8000) == addresses.Addresses("http://127.0.0.1:8000")
    assert network.host_names("127.0.0.1") == ["127.0.0.1"]


def test_the_accepted_hosts_follow_the_machines_address(laptop):
    laptop["wlan0"] = "192.168.1.77"
    assert {"192.168.1.77", "attic.local"} <= set(network.host_names("0.0.0.0"))
    assert "192.168.1.20" not in network.host_names("0.0.0.0")


class SecureServer(Server):
    def answers(self, path):
        assert self.process.poll() is None, self.output
        try:
            return self.client.get(path).is_success
        except httpx.TransportError:
            return False


def test_on_every_address_with_https_pages_and_sockets_work_and_checks_stay_on(ada, certificate):
    variables = {"NATMEM_TLS_CERT": certificate / "cert", "NATMEM_TLS_KEY": certificate / "key"}
    server, trust = (
        SecureServer("--host", "0.0.0.0", **variables),
        ssl.create_default_context(cafile=certificate / "cert"),
    )
    origin = f"https://127.0.0.1:{server.port}"
    client = server.client = httpx.Client(base_url=origin, verify=trust, trust_env=False, timeout=60)
    with client, server:
        form = {"username": "Ada", "password": PASSWORD}
        form["csrfmiddlewaretoken"] = client.get("/sign-in/").cookies[settings.CSRF_COOKIE_NAME]
        assert client.post("/sign-in/", data=form, headers={"Origin": "https://evil.example"}).status_code == 403
        signed_in = client.post("/sign-in/", data=form, headers={"Origin": origin})
        assert signed_in.status_code == 302 and "max-age" in signed_in.headers["Strict-Transport-Security"]
        assert all(cookie.secure for cookie in client.cookies.jar)

        cookie = {"Cookie": f"natmem_session={client.cookies['natmem_session']}"}
        address = f"wss://127.0.0.1:{server.port}/chat/{ada.converse('Hello')['id']}/socket/"
        with connect(address, ssl=trust, origin=origin, additional_headers=cookie, proxy=None) as opened:
            opened.send("nonsense")
            eventually(lambda: "error" in opened.recv(30))

        def status_as(host):
            request = client.build_request("GET", "/sign-in/", headers={"Host": host})
            return client.send(request).status_code

        assert [status_as(host) for host in (network.local_name(), "evil.example")] == [200, 400]


def test_a_certificate_that_cannot_be_used_is_named(certificate):
    without_key = override_settings(TLS_CERT=certificate / "cert", TLS_KEY=certificate / "cert")
    with without_key, pytest.raises(StartError, match="not a pair"):
        tls.check()


def test_the_deployment_check_is_clean_behind_a_proxy():
    command = [sys.executable, settings.ASSETS_DIR / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    variables = {"NATMEM_URL": "https://natmem.example", "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    done = subprocess.run(command, env=os.environ | variables, capture_output=True)
    assert b"no issues (0 silenced)" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("peer", "headers", "caller", "scheme"),
    [
        ("127.0.0.1", {}, "127.0.0.1", "https"),
        ("127.0.0.1", {"for": "198.51.100.1, 203.0.113.9", "proto": "https"}, "203.0.113.9", "https"),
        ("127.0.0.1", {"for": "203.0.113.9", "proto": "http"}, "203.0.113.9", "http"),
        ("127.0.0.1", {"for": "nonsense"}, "127.0.0.1", "https"),
        ("203.0.113.9", {"for": "198.51.100.1", "proto": "https"}, "203.0.113.9", "http"),
    ],
)
def test_only_a_trusted_proxy_is_believed(peer, headers, caller, scheme):
    seen = {}

    async def inner(scope, receive, send):
        seen.update(scope)

    sent = [(f"x-forwarded-{name}".encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "scheme": "http", "client": [peer, 1], "headers": sent}
    with override_settings(TRUSTED_PROXIES=["127.0.0.0/8"], HTTPS=True), pytest.raises(StopIteration):
        behind_proxies(inner)(scope, None, None).send(None)
    assert (seen["client"][0], seen["scheme"]) == (caller, scheme)


def reach(peer, kind="http", scheme="http", own="192.168.1.20", path="/sign-in/", **headers):
    """What the application sends to a made-up peer. No socket is opened."""
    sent, inbox = [], [{"type": "http.request" if kind == "http" else "websocket.connect"}]

    async def receive():
        return inbox.pop() if inbox else await asyncio.Future()

    async def send(message):
        sent.append(message)

    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": kind, "scheme": scheme, "method": "GET", "path": path, "client": (peer, 1), "server": (own, 80)}
    apart(asyncio.run, application(scope | {"headers": [(b"host", b"localhost"), *pairs]}, receive, send))
    return sent


@pytest.mark.parametrize("peer", ["203.0.113.9", "::ffff:203.0.113.9", "172.32.0.1", "2001:db8:2::9"])
def test_plain_http_is_refused_to_a_public_address_with_the_remedy(ada, peer):
    start, body, _ = reach(peer, own="2001:db8:1::20", x_forwarded_for="192.168.1.5", x_forwarded_proto="https")
    assert start["status"] == 403 and b"set up HTTPS" in body["body"]
    assert b"NATMEM_PRIVATE_NETWORKS" in reach(peer, path="/api/v1/status")[1]["body"]
    assert reach(peer, "websocket", "ws") == [{"type": "websocket.close"}]
    assert reach(peer, scheme="https")[0]["status"] == reach(peer, path="/healthz")[0]["status"] == 200


@pytest.mark.parametrize("peer", ["192.168.1.5", "::ffff:10.0.0.5", "100.101.1.2", "fe80::5%wlan0", "2001:db8:1::5"])
def test_plain_http_is_spoken_at_home(ada, peer):
    assert reach(peer, own="2001:db8:1::20")[0]["status"] == 200


def test_a_public_network_can_be_named_as_ones_own_and_a_proxy_does_not_hide_a_stranger(ada):
    with override_settings(PRIVATE_NETWORKS=["203.0.113.0/24"], TRUSTED_PROXIES=["127.0.0.0/8"]):
        assert reach("203.0.113.9")[0]["status"] == 200
        assert reach("127.0.0.1", x_forwarded_for="198.51.100.1")[0]["status"] == 403
        assert reach("127.0.0.1", x_forwarded_for="198.51.100.1", x_forwarded_proto="https")[0]["status"] == 200
