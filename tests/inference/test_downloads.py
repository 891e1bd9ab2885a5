import hashlib
import random

import pytest

from inference.downloads import DownloadError, download
from tests.inference.calls import in_thread, until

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
