"""The system account that PostgreSQL runs under. It refuses root, so root lends its files to `nobody`."""

import os
import pwd
import subprocess
from pathlib import Path
from typing import Any

from operations.folders import is_root


def process_options() -> dict[str, Any]:
    if not is_root():
        return {}
    account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def hand_over(path: Path) -> None:
    if options := process_options():
        os.chown(path, options["user"], options["group"])


def can_enter(folder: Path) -> bool:
    return subprocess.run(["test", "-x", folder], check=False, **process_options()).returncode == 0


def from_inside(folder: Path) -> str:
    """The name of a folder for a process that starts in it.

    Root's data folder stays closed to `nobody`. PostgreSQL is started inside, and never has to walk down to it.
    """
    return "/proc/self/cwd" if is_root() and Path("/proc/self/cwd").exists() else str(folder)
