"""Checks that need neither the database nor a model."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil
from django.conf import settings

from inference.machine import memory_bytes
from operations import lock_files, network, team, tls
from operations.doctor.findings import Finding, fault, ok, warning
from operations.folders import StartError

GB = 1e9
LEAST_DISK, ROOMY_DISK = 0.1 * GB, 2 * GB
LEAST_MEMORY, LEAST_FREE_MEMORY = 1.5 * GB, 0.5 * GB


def disk() -> Iterator[Finding]:
    folders: dict[str, Path] = {"DATA": settings.DATA_DIR, "CACHE": settings.CACHE_DIR, "BACKUP": settings.BACKUP_DIR}
    for name, folder in folders.items():
        free = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free
        text = f"{free / GB:,.1f} GB free for {folder}"
        remedy = f"Free some space, or move the folder to a larger disk and name it in NATMEM_{name}_DIR."
        report = fault if free < LEAST_DISK else warning
        yield ok("disk", text) if free >= ROOMY_DISK else report("disk", text, remedy)


def memory() -> Iterator[Finding]:
    total = memory_bytes()
    free = min(total, psutil.virtual_memory().available)
    text = f"{free / GB:,.1f} GB available of {total / GB:,.1f} GB"
    if total < LEAST_MEMORY and not settings.MODELS.chat_url:
        yield fault("memory", text, "No Qwen fits. Run the model on another machine, and name it in NATMEM_CHAT_URL.")
    elif free < LEAST_FREE_MEMORY:
        yield warning("memory", text, "Close other programs, or choose a smaller model under Admin, Models.")
    else:
        yield ok("memory", text)


def port(host: str, number: int) -> Iterator[Finding]:
    if lock_files.is_served():
        yield ok("port", "natmem is running on this data folder")
        return
    try:
        network.listen(host, number).close()
        yield ok("port", f"{number} is free, and natmem is not running")
    except StartError as error:
        cause, _, remedy = str(error).rpartition(". ")
        yield fault("port", cause, remedy)
    if network.home_address(host) and not settings.PUBLIC_URL and not network.answers_to_local_name():
        text = f"Nothing publishes the name {network.local_name()}, so links break when this machine's address changes"
        yield warning("network", text, "Install avahi-daemon, or reserve the address in your router.")


def services() -> Iterator[Finding]:
    if settings.REDIS_URL:
        cause = team.redis_fault()
        yield fault("Redis", cause, "Start Redis, or correct NATMEM_REDIS_URL.") if cause else ok("Redis", "answers")
    try:
        tls.check()
    except StartError as error:
        cause, _, remedy = str(error).partition(". ")
        yield fault("HTTPS", cause, remedy or "Set both, or neither.")
