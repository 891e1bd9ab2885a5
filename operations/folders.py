"""Where natmem keeps things: the users' data, its secrets, and what can be downloaded again."""

import json
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs

ROOT_DATA_DIR = Path("/var/lib/natmem")
ROOT_CACHE_DIR = Path("/var/cache/natmem")
DESCRIPTORS = Path("/proc/self/fd")
SECRET_NAMES = ("secret_key", "tombstone_key", "owner_password", "app_password")


class StartError(Exception):
    """natmem cannot start. The message gives the cause and the remedy."""


def is_root() -> bool:
    return os.geteuid() == 0


def data_dir() -> Path:
    return _chosen("NATMEM_DATA_DIR", ROOT_DATA_DIR if is_root() else platformdirs.user_data_path("natmem"))


def cache_dir() -> Path:
    # PostgreSQL will not run as root, and no other account can reach programs under root's home.
    return _chosen("NATMEM_CACHE_DIR", ROOT_CACHE_DIR if is_root() else platformdirs.user_cache_path("natmem"))


def backup_dir() -> Path:
    data = data_dir()
    # Beside a mount point lies another disk, which may not be encrypted. A link or a mount there was someone's choice.
    is_chosen = beside(data).is_symlink() or os.path.ismount(beside(data))
    default = inside(data) if os.path.ismount(data) and not is_chosen else beside(data)
    folder = _chosen("NATMEM_BACKUP_DIR", default)
    if folder.is_relative_to(data) and folder != default:
        raise StartError("NATMEM_BACKUP_DIR lies inside the data folder, and would be lost with it. Name another.")
    return folder


def beside(data: Path) -> Path:
    return data.parent / f"{data.name}-backups"


def inside(data: Path) -> Path:
    return data / "backups"


def _chosen(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()


def mount_points(folder: Path) -> set[str]:
    """While one of them is away, the folder would be made anew on the disk beneath it."""
    return {str(place) for place in (folder, *folder.parents) if place != place.parent and os.path.ismount(place)}


def require_writable(folder: Path, variable: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StartError(
            f"natmem cannot write to {folder}: {error.strerror}. Fix that, or name another folder in {variable}."
        ) from None


def open_data_dir() -> Path:
    """The data folder, created if need be, and closed to everyone but its owner."""
    folder = data_dir()
    require_writable(folder, "NATMEM_DATA_DIR")
    if folder.stat().st_uid != os.geteuid():
        raise StartError(
            f"{folder} belongs to another account. Run natmem as its owner, or name another folder in NATMEM_DATA_DIR."
        )
    folder.chmod(0o700)
    for name in ("logs", "tmp"):
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    return folder


def load_secrets(folder: Path) -> dict[str, str]:
    path = folder / "secrets.json"
    try:
        if not path.exists():
            _create_secrets(path)
        stored = json.loads(path.read_text())
        return {name: stored[name] for name in SECRET_NAMES}
    except (ValueError, KeyError, TypeError):
        raise StartError(f"{path} is damaged. Put back a copy of it, or restore a backup in a new folder.") from None
    except OSError as error:
        raise StartError(f"natmem cannot use {path}: {error.strerror}.") from None


def _create_secrets(path: Path) -> None:
    if (path.parent / "postgres").exists() and not path.exists():
        raise StartError(f"{path} is missing. Put back a copy of it, or restore a backup in a new folder.")
    with tempfile.NamedTemporaryFile("w", dir=path.parent / "tmp") as draft:
        json.dump({name: secrets.token_urlsafe(48) for name in SECRET_NAMES}, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole, and never replaces the file of a command that started at the same moment.
        with suppress(FileExistsError):
            os.link(draft.name, path)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes this path once it is whole and on the disk. A failure leaves the path as it was.

    Where the file system allows it, the file has no name until then, so that even a kill leaves nothing behind.
    """
    draft = path.with_name(f"{draft_prefix(path)}{secrets.token_hex(4)}.part")
    descriptor = _nameless(path.parent) or os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if not draft.exists():
                # Given a descriptor, Python calls linkat, which alone follows this link.
                os.link(f"{DESCRIPTORS}/{file.fileno()}", draft, src_dir_fd=file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_prefix(path: Path) -> str:
    return f".{path.name[:80]}."


def _nameless(folder: Path) -> int | None:
    with suppress(OSError):
        if sys.platform == "linux" and DESCRIPTORS.is_dir():
            return os.open(folder, os.O_RDWR | os.O_TMPFILE, 0o600)
    return None


def read_json(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_text())
    except (FileNotFoundError, ValueError):
        return default


def write_json(path: Path, value: object) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value, indent=2).encode())
