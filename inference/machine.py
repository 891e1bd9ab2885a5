"""What this machine has: memory and cores, within a container's limits."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def memory_bytes() -> int:
    limits = _numbers("memory.max") + _numbers("memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits])


def usable_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


def core_count() -> int:
    """Physical cores, because a second thread on a core slows llama.cpp down."""
    cores = min(len(usable_cpus()), psutil.cpu_count(logical=False) or os.cpu_count() or 1)
    match _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(cores, math.ceil(quota / period))
    return cores


def _numbers(name: str) -> list[int]:
    try:
        return [int(word) for word in (CGROUP / name).read_text().split() if word.isdecimal()]
    except OSError:
        return []
