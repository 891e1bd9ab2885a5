"""Where natmem keeps things: the users' data, its secrets, and what can be downloaded again."""

import json
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs

ROOT_DATA_DIR = Path("/var/lib/natmem")
ROOT_CACHE_DIR = Path("/var/cache/natmem")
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


def _chosen(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()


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
    (folder / "logs").mkdir(mode=0o700, exist_ok=True)
    return folder


def load_secrets(folder: Path) -> dict[str, str]:
    path = folder / "secrets.json"
    if not path.exists():
        _create_secrets(path)
    try:
        stored = json.loads(path.read_text())
        return {name: stored[name] for name in SECRET_NAMES}
    except (ValueError, KeyError):
        raise StartError(f"{path} is damaged. Put back a copy of it: the database does not open without.") from None


def _create_secrets(path: Path) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        json.dump({name: secrets.token_urlsafe(48) for name in SECRET_NAMES}, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
        try:
            # A link appears whole, and never replaces the file of a command that started at the same moment.
            os.link(draft.name, path)
        except FileExistsError:
            return
