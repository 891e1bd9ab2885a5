"""Downloads that resume, are verified, and appear under their name only when whole.

huggingface_hub would not replace this: it takes no pinned checksum, and PostgreSQL's packages come this way too.
"""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from filelock import FileLock, Timeout
from socksio import SOCKSError

from inference.words import _

# Told the bytes so far and the total, or 0 while that is unknown. It may raise to stop the download.
OnProgress = Callable[[int, int], None]

# Seconds between attempts that gain nothing. A host that has never answered is soon given up, so that an offline
# machine starts quickly. One that has sent some of the file is worth waiting for.
FIRST_PAUSES = (0.5, 2)
LATER_PAUSES = (0.5, 2, 5, 15, 30)
# Seconds in all that a server may ask to be left alone, while nothing is gained. The hub counts by five minutes.
LONGEST_WAIT = 900
TIMEOUT = httpx.Timeout(120, connect=15)


class DownloadError(Exception):
    """The message names the file, the host and the cause."""


class _Interrupted(Exception):
    """Another attempt may work, after the seconds that the server asked for, if it did."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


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
        raise DownloadError(
            _(
                "%(name)s could not be saved in %(folder)s: %(reason)s.",
                name=target.name,
                folder=target.parent,
                reason=error.strerror,
            )
        ) from error
    except (_Interrupted, httpx.HTTPError, httpx.InvalidURL) as error:
        host = urlsplit(url).netloc.rpartition("@")[2] or url
        raise DownloadError(
            _("%(name)s could not be downloaded from %(host)s: %(reason)s.", name=target.name, host=host, reason=error)
        ) from error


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
    for _attempt in range(2 if _length(part) else 1):
        _fetch(url, part, size, progress)
        if _matches(part, sha256, size):
            return
        part.unlink()
    raise httpx.HTTPError("what arrived is not the expected file (its size or checksum differs)")


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    # Desktops write socks://, and mean version 5.
    return re.sub("^socks://", "socks5h://", proxy if "://" in proxy else f"http://{proxy}")


class _Routes(httpx.BaseTransport):
    """Sets a proxy up when an address needs it. httpx sets up all that the variables name, and fails on any one."""

    def __init__(self) -> None:
        self._opened = ExitStack()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            transport = httpx.HTTPTransport(proxy=proxy_for(str(request.url)))
        except (ValueError, httpx.InvalidURL):
            # The library's message would repeat the proxy's address, which can hold a password.
            raise httpx.HTTPError("https_proxy or all_proxy must start with http://, https:// or socks5://") from None
        return self._opened.enter_context(transport).handle_request(request)

    def close(self) -> None:
        self._opened.close()


def _fetch(url: str, part: Path, size: int | None, progress: OnProgress) -> None:
    pauses, waited = iter(FIRST_PAUSES), 0.0
    furthest = _length(part)
    while size is None or _length(part) < size:
        try:
            _attempt(url, part, size, progress)
            return
        except _Interrupted as interruption:
            if _length(part) > furthest:
                furthest, pauses, waited = _length(part), iter(LATER_PAUSES), 0
            waited += interruption.wait
            if (pause := interruption.wait or next(pauses, None)) is None or waited > LONGEST_WAIT:
                raise
            while pause > 0:
                time.sleep(min(pause, 1))
                pause -= 1
                if interruption.wait:
                    progress(_length(part), size or 0)


def _attempt(url: str, part: Path, size: int | None, progress: OnProgress) -> None:
    done = _length(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    try:
        with (
            httpx.Client(transport=_Routes(), follow_redirects=True, timeout=TIMEOUT) as client,
            client.stream("GET", url, headers=headers) as response,
        ):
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
    except (httpx.ProxyError, SOCKSError) as error:
        raise _Interrupted(f"the proxy made no connection ({error})") from error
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
        wait = _asked_wait(response)
        raise _Interrupted(f"{answer}, and asked for a wait of {wait:,.0f} s" if wait else answer, wait)
    raise httpx.HTTPError(answer)


def _asked_wait(response: httpx.Response) -> float:
    """Retry-After holds seconds or a date. The hub may give the seconds in RateLimit instead."""
    after = response.headers.get("Retry-After", "").strip()
    if after.isdecimal():
        return max(1, float(after))
    with suppress(ValueError, OverflowError):
        return max(1, parsedate_to_datetime(after).timestamp() - time.time())
    spent = re.search(r"\br=0; ?t=(\d+)", response.headers.get("RateLimit", ""))
    return max(1, float(spent[1])) if spent else 0
