"""Downloads that resume, are verified, and appear under their name only when whole."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from filelock import FileLock, Timeout

# Told the bytes so far and the total, or 0 while that is unknown. It may raise to stop the download.
OnProgress = Callable[[int, int], None]

# Seconds between attempts that gain nothing. A host that has never answered is soon given up, so that an offline
# machine starts quickly. One that has sent some of the file is worth waiting for.
FIRST_PAUSES = (0.5, 2)
LATER_PAUSES = (0.5, 2, 5, 15, 30)
TIMEOUT = httpx.Timeout(120, connect=15)


class DownloadError(Exception):
    """The message names the file, the host and the cause."""


class _Interrupted(Exception):
    """Another attempt may work."""


def download(
    url: str,
    target: Path,
    *,
    sha256: str | None = None,
    size: int | None = None,
    progress: OnProgress = lambda done, total: None,
) -> None:
    """Make `target` hold the file. One that is there already and passes the checks is kept, with no network."""
    part = target.with_name(target.name + ".part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_name(target.name + ".lock"))
        while not _acquire(lock):
            progress(_length(part), size or 0)
        try:
            if not (target.exists() and _matches(target, sha256, size)):
                _fetch_verified(url, part, sha256, size, progress)
                part.replace(target)
        finally:
            lock.release()
    except OSError as error:
        raise DownloadError(f"{target.name} could not be saved in {target.parent}: {error.strerror}.") from error
    except (_Interrupted, httpx.HTTPError, httpx.InvalidURL) as error:
        host = urlsplit(url).netloc.rpartition("@")[2] or url
        raise DownloadError(f"{target.name} could not be downloaded from {host}: {error}.") from error


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        return False
    return True


def _length(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _matches(path: Path, sha256: str | None, size: int | None) -> bool:
    return size in (None, _length(path)) and (sha256 is None or checksum(path) == sha256)


def _fetch_verified(url: str, part: Path, sha256: str | None, size: int | None, progress: OnProgress) -> None:
    # What an earlier run left may be the damaged half, so a resumed file gets a second go from the start.
    for _ in range(2 if _length(part) else 1):
        _fetch(url, part, size, progress)
        if _matches(part, sha256, size):
            return
        part.unlink()
    raise httpx.HTTPError("what arrived is not the expected file (its size or checksum differs)")


def _fetch(url: str, part: Path, size: int | None, progress: OnProgress) -> None:
    pauses = iter(FIRST_PAUSES)
    furthest = _length(part)
    while size is None or _length(part) < size:
        try:
            _attempt(url, part, size, progress)
            return
        except _Interrupted:
            if _length(part) > furthest:
                furthest, pauses = _length(part), iter(LATER_PAUSES)
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _attempt(url: str, part: Path, size: int | None, progress: OnProgress) -> None:
    done = _length(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=TIMEOUT) as response:
            _check_status(response, part)
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                done = 0
            announced = int(response.headers.get("Content-Length", 0))
            total = size or (announced and done + announced)
            with part.open("ab" if done else "wb") as file:
                for chunk in response.iter_bytes():
                    done += file.write(chunk)
                    if size is not None and done > size:
                        return
                    progress(done, total)
    except httpx.UnsupportedProtocol as error:
        raise httpx.InvalidURL("the address must start with http:// or https://") from error
    except httpx.TimeoutException as error:
        raise _Interrupted("the server did not answer in time") from error
    except httpx.ConnectError as error:
        raise _Interrupted(f"no connection could be made ({error})") from error
    except httpx.TransportError as error:
        raise _Interrupted(f"the connection broke ({error})") from error


def _check_status(response: httpx.Response, part: Path) -> None:
    if response.is_success:
        return
    answer = f"the server answered {response.status_code} {response.reason_phrase}".rstrip()
    if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
        part.unlink(missing_ok=True)
        raise _Interrupted(answer)
    if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise _Interrupted(answer)
    raise httpx.HTTPError(answer)
