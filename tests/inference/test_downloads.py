import hashlib
import random
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from inference import downloads
from inference.downloads import DownloadError, download
from tests.inference.calls import in_thread, until
from tests.inference.servers import SocksProxy

CONTENT = random.Random(1).randbytes(300_000)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "file.bin"


@pytest.fixture
def part(tmp_path):
    return tmp_path / "file.bin.part"


@pytest.fixture
def fetch(file_server, target):
    file_server.files["/file"] = CONTENT
    checks = {"sha256": hashlib.sha256(CONTENT).hexdigest(), "size": len(CONTENT)}
    return lambda path="/file", **options: download(file_server.url + path, target, **checks | options)


def test_progress_rises_to_the_full_size(fetch, target):
    steps = []
    fetch(progress=lambda done, total: steps.append((done, total)))
    assert target.read_bytes() == CONTENT
    assert steps == sorted(steps) and steps[-1] == (300_000, 300_000)


def test_a_link_that_keeps_breaking_still_gets_there(fetch, file_server, target):
    file_server.breaks_after = 50_000
    fetch()
    assert target.read_bytes() == CONTENT
    assert [header for _, header in file_server.requests] == [None, *(f"bytes={n * 50_000}-" for n in range(1, 6))]


def test_an_earlier_run_is_resumed_through_a_redirect(fetch, file_server, target, part):
    file_server.redirects["/moved"] = "/file"
    part.write_bytes(CONTENT[:1000])
    fetch("/moved")
    assert target.read_bytes() == CONTENT
    assert file_server.requests[-1] == ("/file", "bytes=1000-")


def test_a_server_that_ignores_ranges_sends_the_file_afresh(fetch, file_server, target, part):
    file_server.honours_ranges = False
    part.write_bytes(CONTENT[:1000])
    fetch()
    assert target.read_bytes() == CONTENT and len(file_server.requests) == 1


def test_a_server_that_ignores_ranges_and_always_breaks_is_given_up(fetch, file_server):
    file_server.honours_ranges, file_server.breaks_after = False, 1000
    with pytest.raises(DownloadError, match="connection broke"):
        fetch()


@pytest.mark.parametrize("leftover", [b"junk", b"x" * 300_000, b"x" * 400_000], ids=["short", "full", "long"])
@pytest.mark.parametrize("size", [len(CONTENT), None])
def test_a_damaged_part_is_fetched_again(fetch, target, part, leftover, size):
    part.write_bytes(leftover)
    fetch(size=size)
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize("served", [CONTENT[::-1], b"<html>Sign in</html>", CONTENT * 2], ids=["other", "page", "long"])
def test_the_wrong_content_never_gets_the_name(fetch, file_server, target, part, served):
    file_server.files["/file"] = served
    with pytest.raises(DownloadError, match="not the expected file"):
        fetch()
    assert not target.exists() and not part.exists()


def test_a_good_file_needs_no_network(fetch, file_server, target):
    target.write_bytes(CONTENT)
    fetch()
    assert file_server.requests == []


def test_a_passing_server_error_is_tried_again(fetch, file_server, target):
    file_server.statuses = [503, 429]
    fetch()
    assert target.read_bytes() == CONTENT


@pytest.fixture
def slept(monkeypatch):
    pauses = []
    monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=pauses.append, time=lambda: 1000))
    return pauses


@pytest.mark.parametrize(
    "headers",
    [{"Retry-After": "90"}, {"Retry-After": formatdate(1090, usegmt=True)}, {"RateLimit": '"resolvers";r=0;t=90'}],
)
def test_a_server_that_asks_for_a_wait_gets_it(fetch, file_server, target, slept, headers):
    file_server.statuses, file_server.refusal_headers = [429] * 4, headers
    fetch()
    assert target.read_bytes() == CONTENT and sum(slept) == 4 * 90


def test_a_wait_of_a_day_is_named_and_not_sat_out(fetch, file_server, slept):
    file_server.statuses, file_server.refusal_headers = [429], {"Retry-After": "86400"}
    with pytest.raises(DownloadError, match="a wait of 86,400 s"):
        fetch()
    assert not slept


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_is_used(fetch, target, monkeypatch, scheme):
    with SocksProxy() as proxy:
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "fd00::/8")
        fetch()
    assert target.read_bytes() == CONTENT and proxy.requests == ["127.0.0.1"]


def test_each_step_of_a_redirect_takes_its_own_route(fetch, file_server, target, monkeypatch):
    file_server.files["/moved"] = CONTENT
    file_server.redirects["/file"] = f"http://localhost:{file_server.server_port}/moved"
    with SocksProxy() as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        fetch()
    assert target.read_bytes() == CONTENT and proxy.requests == ["localhost"]


def test_a_proxy_of_an_unknown_kind_is_named_without_its_password_unless_it_is_not_needed(fetch, target, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://ada:sesame@127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(DownloadError, match="all_proxy must start with") as refusal:
        fetch()
    assert "sesame" not in str(refusal.value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    fetch()
    assert target.read_bytes() == CONTENT


def test_a_refusal_names_the_file_host_and_status(fetch, file_server):
    file_server.statuses = [403]
    with pytest.raises(DownloadError, match=r"file\.bin .* from 127\.0\.0\.1:\d+: .*403 Forbidden"):
        fetch()


def test_a_failure_keeps_what_has_arrived(fetch, file_server, part):
    part.write_bytes(CONTENT[:1000])
    file_server.stop()
    with pytest.raises(DownloadError, match="no connection"):
        fetch()
    assert part.read_bytes() == CONTENT[:1000]


def test_a_folder_that_cannot_be_written_is_named(file_server, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(DownloadError, match=r"could not be saved in .*taken"):
        download(file_server.url, tmp_path / "taken" / "file.bin")


def test_two_at_once_download_it_once(fetch, file_server, target):
    file_server.flowing.clear()
    calls = [in_thread(fetch), in_thread(fetch)]
    until(lambda: file_server.requests)
    assert not target.exists()
    file_server.flowing.set()
    for call in calls:
        call.result(30)
    assert target.read_bytes() == CONTENT and len(file_server.requests) == 1
