"""`natmem doctor`. Each check yields findings, and every fault comes with its remedy."""

from collections.abc import Iterator
from contextlib import ExitStack

from django.conf import settings
from django.db import DatabaseError

from inference.models import Models
from operations import database
from operations.doctor import data, fitness, machine
from operations.doctor.findings import Finding, fault
from operations.folders import StartError


def examine(host: str, port: int, *, with_models: bool) -> Iterator[Finding]:
    yield from machine.disk()
    yield from machine.memory()
    yield from machine.port(host, port)
    yield from machine.services()
    with ExitStack() as held:
        embedder = None
        if with_models:
            models = Models(settings.MODELS, lambda line: None)
            held.callback(models.close)
            embedder = yield from fitness.check(models)
        try:
            held.enter_context(database.opened())
            yield from data.database()
            yield from data.queue()
            yield from data.index(embedder)
            yield from data.backups()
        except (StartError, DatabaseError) as error:
            cause, _, remedy = str(error).strip().rpartition("\n" if "\n" in str(error).strip() else ". ")
            yield fault("database", cause or remedy, remedy if cause else f"Read the logs in {settings.DATA_DIR}/logs.")
