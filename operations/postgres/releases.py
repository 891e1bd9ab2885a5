"""Which releases of PostgreSQL and pgvector natmem takes."""

import re
from pathlib import Path

# A data folder opens only under the major version that made it.
MAJOR = 18
PACKAGES = {"postgresql": f"{MAJOR}.*", "pgvector": ">=0.8,<1"}
CHANNEL = "https://conda.anaconda.org/conda-forge"
# pgvector's faults in HNSW: an overflow in parallel builds, and corruption and errors in vacuuming.
SAFE_PARALLEL_BUILDS, SAFE_VACUUM = "0.8.2", "0.8.4"
# `natmem doctor` names any that is older.
SOUND = {"postgresql": "18.6", "pgvector": SAFE_VACUUM}


def number(version: str) -> tuple[int, ...]:
    """Also of a version as a distribution words it: 16.4 (Debian 16.4-1)."""
    return tuple(map(int, re.findall(r"\d+", version.partition(" ")[0])))


def installed(programs: Path, package: str) -> str:
    return next(programs.parent.glob(f"conda-meta/{package}-[0-9]*.json")).name.split("-")[1]
