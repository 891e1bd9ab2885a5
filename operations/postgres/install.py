"""Installs PostgreSQL and pgvector into the cache folder, and their patch releases after an upgrade of natmem.

Several data folders can share a cache, so an update goes beside the programs in use, and never over them.
"""

import asyncio
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from filelock import FileLock

from operations import folders
from operations.folders import StartError
from operations.postgres import account, releases
from operations.postgres.releases import MAJOR

if TYPE_CHECKING:
    from rattler import RepoDataRecord

# The programs hold their own path, so a cache that was copied from elsewhere is installed again.
STAMP = "installed-at"
# A machine whose network swallows connections must still start.
INDEX_SECONDS = 30


def programs() -> Path:
    """The folder of PostgreSQL's newest programs, installed if need be."""
    with _locked() as home:
        if not (prefix := _newest(home)):
            from operations.postgres import packages

            print(f"Installing PostgreSQL {MAJOR} in {home} ...", flush=True)
            records = asyncio.run(packages.in_folder(_archives())) or asyncio.run(packages.from_channel(_archives()))
            prefix = _add(home, records)
    return prefix / "bin"


def update_after_upgrade() -> None:
    """Once for each release of natmem. A failure leaves the present programs, and is tried again on another day."""
    note = programs().parent.with_name("postgres-checked")
    done = f"{version('natmem')} {releases.SOUND}"
    tried = f"{done} tried {time.strftime('%Y-%m-%d')}"
    if note.exists() and note.read_text() in (done, tried):
        return
    try:
        update(INDEX_SECONDS)
        note.write_text(done)
    except (StartError, OSError) as error:
        print(f"PostgreSQL stays as it is for now. {error}", flush=True)
        with suppress(OSError):
            note.write_text(tried)


def update(seconds: float | None = None) -> None:
    """Takes the newest that were copied in, and then the channel's. PostgreSQL runs them from its next start."""
    from operations.postgres import packages

    programs()
    print("Looking for patch releases of PostgreSQL and pgvector ...", flush=True)
    with _locked() as home:

        def take(records: list["RepoDataRecord"]) -> None:
            if (present := _newest(home)) and packages.are_newer(records, present):
                added = _add(home, records)
                _remove_unused(home, keep={present, added})
                packages.keep_only(records, _archives())
                now = ", ".join(f"{name} {releases.installed(added / 'bin', name)}" for name in releases.PACKAGES)
                print(f"Installed {now}.", flush=True)

        take(asyncio.run(packages.in_folder(_archives())))
        take(asyncio.run(packages.from_channel(_archives(), seconds)))


@contextmanager
def _locked() -> Iterator[Path]:
    cache = folders.cache_dir()
    folders.require_writable(cache, "NATMEM_CACHE_DIR")
    home = cache if account.can_enter(cache) else folders.ROOT_CACHE_DIR
    umask = os.umask(0o022)
    try:
        folders.require_writable(home, "NATMEM_CACHE_DIR")
        with FileLock(home / "postgres.lock"):
            yield home
    finally:
        os.umask(umask)


def _archives() -> Path:
    return folders.cache_dir() / "postgres-packages"


def _prefixes(home: Path) -> list[Path]:
    """Oldest first: postgres-18, postgres-18-update1, and so on."""
    return sorted([*home.glob(f"postgres-{MAJOR}"), *home.glob(f"postgres-{MAJOR}-update[0-9]*")], key=_updates)


def _updates(prefix: Path) -> int:
    return int(prefix.name.partition("-update")[2] or 0)


def _newest(home: Path) -> Path | None:
    whole = [each for each in _prefixes(home) if (each / STAMP).exists() and (each / STAMP).read_text() == str(each)]
    return whole[-1] if whole else None


def _add(home: Path, records: list["RepoDataRecord"]) -> Path:
    from operations.postgres import packages

    present = _newest(home)
    prefix = home / (f"postgres-{MAJOR}-update{_updates(present) + 1}" if present else f"postgres-{MAJOR}")
    shutil.rmtree(prefix, ignore_errors=True)
    asyncio.run(packages.unpack(records, prefix, _archives()))
    trial = subprocess.run([prefix / "bin" / "postgres", "--version"], capture_output=True, text=True)
    if trial.returncode:
        shutil.rmtree(prefix)
        raise StartError(f"The PostgreSQL in {_archives()} does not run on this machine: {trial.stderr.strip()}")
    (prefix / STAMP).write_text(str(prefix))
    return prefix


def _remove_unused(home: Path, keep: set[Path]) -> None:
    """A keeper and its PostgreSQL both name their programs in their command lines."""
    words = {word for process in psutil.process_iter(["cmdline"]) for word in process.info["cmdline"] or ()}
    for prefix in set(_prefixes(home)) - keep:
        if not any(word.startswith(f"{prefix}/") for word in words):
            shutil.rmtree(prefix, ignore_errors=True)
