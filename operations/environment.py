"""Reads the variables that need checking. A bad value stops the start, and a password is never repeated."""

import ipaddress
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from inference.settings import ModelSettings
from operations.folders import StartError

ESCAPING = "In a password, write @ as %40, / as %2F, # as %23, ? as %3F and % as %25."


def text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def words(variable: str) -> list[str]:
    return text(variable).replace(",", " ").split()


def require_what_the_service_needs() -> None:
    """Without them, natmem would start on an empty database, or write backups in the clear or to the wrong disk."""
    if missing := [name for name in words("NATMEM_REQUIRED_SECRETS") if not text(name)]:
        raise StartError(
            f"This service was set up with {', '.join(missing)}, which it has not been given. Add each as NAME=value "
            "to /etc/natmem.env, or under launchd to the job's EnvironmentVariables."
        )
    for disk in filter(None, text("NATMEM_REQUIRED_DISKS").splitlines()):
        if not os.path.ismount(disk):
            raise StartError(f"This service keeps files on the disk at {disk}, which is not mounted. Mount it.")


def models(cache_dir: Path, choices_file: Path) -> ModelSettings:
    try:
        return ModelSettings.from_environment(cache_dir, choices_file)
    except ValueError as error:
        raise StartError(str(error)) from None


def days(variable: str, default: int) -> int:
    value = text(variable) or str(default)
    if not value.isdecimal() or int(value) > 36500:
        raise StartError(f"{variable} must be a whole number of days, up to 36500, but it is {value!r}.")
    return int(value)


def networks(variable: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(each, strict=False)) for each in words(variable)]
    except ValueError:
        raise StartError(f"{variable} must list addresses or networks, such as 10.0.0.5 or 10.0.0.0/24.") from None


def path(variable: str) -> Path | None:
    return Path(text(variable)).expanduser().resolve() if text(variable) else None


def origin(variable: str) -> str:
    url = text(variable).rstrip("/")
    if url and not (_is_url(url, "http", "https") and url.count("/") == 2 and "@" not in url):
        raise StartError(f"{variable} must look like https://natmem.example.com, with no path.")
    return url.lower()


def redis_url(variable: str) -> str:
    if (url := text(variable)) and not _is_url(url, "redis", "rediss"):
        raise StartError(f"{variable} must look like redis://:password@host:6379/0. {ESCAPING}")
    return url


def database(variable: str) -> dict[str, Any]:
    try:
        parts: dict[str, Any] = conninfo_to_dict(text(variable))
    except (ProgrammingError, UnicodeError):
        parts = {}
    # An unescaped password spills into these, which error messages quote.
    spilt = "@" in parts.get("host", "") + parts.get("dbname", "") or parts.get("port", "").strip("0123456789,")
    if spilt or "dbname" not in parts:
        raise StartError(f"{variable} must look like postgresql://user:password@host/database. {ESCAPING}")
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    return {name: parts.pop(part, "") for name, part in names.items()} | {"OPTIONS": {"connect_timeout": 10} | parts}


def _is_url(url: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(url)
        rest = parts.path + parts.query + parts.fragment
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and "@" not in rest
    except ValueError:
        return False
