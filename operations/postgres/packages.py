"""conda-forge's packages of PostgreSQL, pgvector and their libraries: from the channel, or from a folder."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rattler
import zstandard
from rattler import PackageRecord, RepoDataRecord, exceptions

from inference.downloads import DownloadError, download, proxy_for
from operations.folders import StartError
from operations.postgres.releases import CHANNEL, PACKAGES

CHANNEL_FAULTS = (
    exceptions.GatewayError,
    exceptions.InvalidChannelError,
    exceptions.SolverError,
    zstandard.ZstdError,
    DownloadError,
    OSError,
)


async def in_folder(archives: Path) -> list[RepoDataRecord]:
    """The newest of each, if they are all that is needed. Files copied in then need no network."""
    try:
        found = [await RepoDataRecord.from_package_archive(file) for file in _files(archives)]
        newest = {each.name.normalized: each for each in sorted(found, key=_age)}
        PackageRecord.validate(list(newest.values()))
    except (exceptions.ValidatePackageRecordsError, exceptions.ExtractError, OSError, ValueError):
        return []
    return list(newest.values()) if PACKAGES.keys() <= newest.keys() else []


async def from_channel(archives: Path, seconds: float | None = None) -> list[RepoDataRecord]:
    """The newest that can be had. `seconds` bounds the reading of the channel's index."""
    channel = os.environ.get("NATMEM_CONDA_CHANNEL") or CHANNEL
    try:
        base = rattler.Channel(channel).base_url.rstrip("/")
        with _index(base, archives) as index:
            wanted = await asyncio.wait_for(_solve(index, archives), seconds)
        for number, record in enumerate(wanted, 1):
            if not (archives / record.file_name).exists():
                print(f"  {number}/{len(wanted)} {record.file_name} ({(record.size or 0) / 1e6:.1f} MB)", flush=True)
            url = record.url if index == base else f"{base}/{record.subdir}/{record.file_name}"
            sha256 = record.sha256.hex() if record.sha256 else None
            download(url, archives / record.file_name, sha256=sha256, size=record.size)
    except CHANNEL_FAULTS as error:
        raise StartError(
            f"PostgreSQL could not be downloaded from {channel}: {str(error) or 'it did not answer in time'}\n"
            f"Name a conda-forge mirror in NATMEM_CONDA_CHANNEL, or copy the packages into {archives}."
        ) from None
    return [await RepoDataRecord.from_package_archive(archives / record.file_name) for record in wanted]


@contextmanager
def _index(channel: str, archives: Path) -> Iterator[str]:
    """Where rattler can read the channel's index. It cannot use a SOCKS proxy, and then gets a copy."""
    if not (channel.startswith("http") and (proxy_for(channel) or "").startswith("socks")):
        yield channel
        return
    copy = archives / "index" / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    try:
        for subdir in (str(rattler.Subdir.current()), "noarch"):
            packed = copy / subdir / "repodata.json.zst"
            download(f"{channel}/{subdir}/{packed.name}", packed)
            with zstandard.open(packed) as source, packed.with_suffix("").open("wb") as target:
                shutil.copyfileobj(source, target)
        yield copy.as_uri()
    finally:
        shutil.rmtree(copy, ignore_errors=True)


async def _solve(index: str, archives: Path) -> list[RepoDataRecord]:
    return await rattler.solve(
        [index],
        [f"{name} {version}" for name, version in PACKAGES.items()],
        gateway=rattler.Gateway(cache_dir=archives / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )


def are_newer(records: list[RepoDataRecord], prefix: Path) -> bool:
    """Than those installed there. A mirror that lags must not take PostgreSQL or pgvector back."""
    installed = [rattler.PrefixRecord.from_path(file) for file in prefix.glob("conda-meta/*.json")]
    before = {each.name.normalized: _age(each) for each in installed}
    after = {each.name.normalized: _age(each) for each in records}
    both = before.keys() & after.keys()
    goes_back = any(after[name] < before[name] for name in both & PACKAGES.keys())
    return not goes_back and any(after[name] > before[name] for name in both)


async def unpack(records: list[RepoDataRecord], prefix: Path, archives: Path) -> None:
    scratch = prefix.with_name("postgres-unpacked")
    try:
        await rattler.install(records, prefix, cache_dir=scratch, show_progress=False, execute_link_scripts=False)
    except exceptions.InstallerError as error:
        raise StartError(f"PostgreSQL could not be installed from {archives}: {error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def keep_only(records: list[RepoDataRecord], archives: Path) -> None:
    for file in set(_files(archives)) - {archives / each.file_name for each in records}:
        file.unlink()


def _files(archives: Path) -> list[Path]:
    return [*archives.glob("*.conda"), *archives.glob("*.tar.bz2")]


def _age(record: PackageRecord) -> tuple[rattler.Version, int]:
    return rattler.Version(str(record.version)), record.build_number
