"""Installs conda-forge's PostgreSQL and pgvector into the cache folder."""

import asyncio
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from natmem_site import folders
from natmem_site.folders import StartError
from natmem_site.postgres import account

if TYPE_CHECKING:
    from rattler import RepoDataRecord

# A data folder opens only under the major version that made it.
MAJOR = 18
PACKAGES = {"postgresql": f"{MAJOR}.*", "pgvector": ">=0.8,<1"}
CHANNEL = "https://conda.anaconda.org/conda-forge"


def programs() -> Path:
    """The folder of PostgreSQL's programs, installed if need be."""
    cache = folders.cache_dir()
    folders.require_writable(cache, "NATMEM_CACHE_DIR")
    home = cache if account.can_enter(cache) else folders.ROOT_CACHE_DIR
    prefix = home / f"postgres-{MAJOR}"
    # The programs hold their own path, so a cache that was copied from elsewhere is installed again.
    stamp = prefix / "installed-at"
    umask = os.umask(0o022)
    try:
        folders.require_writable(home, "NATMEM_CACHE_DIR")
        with FileLock(home / "postgres.lock"):
            if not stamp.exists() or stamp.read_text() != str(prefix):
                print(f"Installing PostgreSQL {MAJOR} in {prefix} ...", flush=True)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(prefix, cache / "postgres-packages"))
                stamp.write_text(str(prefix))
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install(prefix: Path, archives: Path) -> None:
    import rattler

    records = await _complete_set(archives) or await _download(archives)
    unpacked = prefix.with_name("postgres-unpacked")
    try:
        await rattler.install(records, prefix, cache_dir=unpacked, show_progress=False, execute_link_scripts=False)
    except rattler.exceptions.InstallerError as error:
        raise StartError(f"PostgreSQL could not be installed from {archives}: {error}") from None
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)


async def _complete_set(archives: Path) -> list["RepoDataRecord"]:
    """The packages in the folder, if they are all that is needed. Files copied in then need no network."""
    from rattler import PackageRecord, RepoDataRecord, exceptions

    files = sorted([*archives.glob("*.conda"), *archives.glob("*.tar.bz2")])
    try:
        records = [await RepoDataRecord.from_package_archive(file) for file in files]
        PackageRecord.validate(list(records))
    except (exceptions.ValidatePackageRecordsError, exceptions.ExtractError, OSError, ValueError):
        return []
    return records if PACKAGES.keys() <= {record.name.normalized for record in records} else []


async def _download(archives: Path) -> list["RepoDataRecord"]:
    import rattler
    from rattler.exceptions import GatewayError, SolverError

    from inference.downloads import DownloadError, download

    channel = os.environ.get("NATMEM_CONDA_CHANNEL") or CHANNEL
    try:
        wanted = await rattler.solve(
            [channel],
            [f"{name} {version}" for name, version in PACKAGES.items()],
            gateway=rattler.Gateway(cache_dir=archives / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        for number, record in enumerate(wanted, 1):
            print(f"  {number}/{len(wanted)} {record.file_name} ({(record.size or 0) / 1e6:.1f} MB)", flush=True)
            sha256 = record.sha256.hex() if record.sha256 else None
            download(record.url, archives / record.file_name, sha256=sha256, size=record.size)
    except (GatewayError, SolverError, DownloadError) as error:
        raise StartError(
            f"PostgreSQL could not be downloaded from {channel}: {error}\n"
            f"Name a conda-forge mirror in NATMEM_CONDA_CHANNEL, or copy the packages into {archives}."
        ) from None
    return [await rattler.RepoDataRecord.from_package_archive(archives / record.file_name) for record in wanted]
