"""Kills, a full disk, a damaged model file, and a model server that fails."""

import asyncio
import errno
import json
import logging
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest
from django.conf import settings
from django.db import connections
from django.test import Client

from inference import catalogue
from inference.engines import ModelError
from inference.models import Models
from jobs import worker
from jobs.models import Job, Lane
from memories.index import engines
from natmem_site import gate
from operations.doctor import fitness
from operations.logs import WordlessFormatter
from tests.site import faults
from tests.support.disk import full_disk
from tests.support.people import settle
from tests.support.scripted import ScriptedServer
from tests.support.server import apart, eventually


def test_no_promise_is_broken_by_killing_each_part_once(tmp_path):
    broken, workload = faults.run(tmp_path / "data", kills=len(faults.VICTIMS), seed=1)
    assert broken == {}
    assert {"chat", "tell", "correct", "delete"} <= set(workload.done)


def test_a_full_disk_is_explained_to_the_api_and_the_page_and_passes_by_itself(ada):
    api = Client(raise_request_exception=False, headers={"Host": "localhost", "Authorization": f"Bearer {ada.token}"})
    ada.pages.raise_request_exception = False
    with full_disk("accounts_auditentry"):
        answers = [
            api.post("/api/v1/memories", {"text": "I like tea"}, content_type="application/json"),
            ada.htmx("/projects/", name="Garden"),
            ada.pages.post("/projects/", {"name": "Garden"}),
        ]
    assert [(each.status_code, "is full" in each.text) for each in answers] == [(503, True)] * 3
    ada.remember("I like tea")
    assert len(ada.memories()) == 1


def test_a_job_outlasts_a_full_disk(ada):
    ada.remember("So that the vector table exists")
    settle()
    ada.remember("I like tea")
    [table] = [name for name in connections["owner"].introspection.table_names() if "_vector_" in name][:1]
    with full_disk(table):
        for _ in range(2 * worker.ATTEMPTS):
            Job.objects.update(run_at="2020-01-01T00:00Z")
            assert worker.run_next(Lane.INDEXING)
    settle()
    assert ada.call("GET", "/status") == {"indexing": 0, "distilling": 0, "failed": 0}


@contextmanager
def serving(monkeypatch, **changes):
    models = Models(replace(settings.MODELS, **changes), lambda line: None)
    monkeypatch.setattr(engines, "_models", models)
    try:
        yield models
    finally:
        models.close()


def test_with_a_damaged_model_file_memory_works_and_the_model_returns_with_the_file(ada, tmp_path, monkeypatch):
    monkeypatch.setattr("inference.models.RETRY_SECONDS", 0.2)
    whole, damaged = settings.MODELS.models_dir / catalogue.MINILM.gguf.name, tmp_path / "model.gguf"
    engines.models().embedder(wait=True)
    with whole.open("rb") as file:
        damaged.write_bytes(file.read(100_000))
    with serving(monkeypatch, embed_model=str(damaged), chat_url="http://127.0.0.1:1/v1") as models:
        found = {each.subject: each for each in fitness.check(models)}
        assert "model.gguf cannot be used" in found["embedder"].text and found["embedder"].remedy
        assert "cannot be reached" in found["chat model"].text and found["chat model"].level == "fault"
        assert "model.gguf cannot be used" in ada.read("/status/")

        fact = ada.call("PATCH", f"/memories/{ada.remember('My locker is K-1')}", {"text": "My locker is K-2"})
        assert "K-2" in ada.recalled("locker") and "K-2" in ada.read("/memory/")
        ada.call("DELETE", f"/memories/{fact['id']}")
        assert ada.memories() == []

        shutil.copy(whole, tmp_path / "whole")
        (tmp_path / "whole").replace(damaged)
        eventually(lambda: "cannot be used" not in ada.read("/status/"))
    damaged.unlink()


def cut_off(request):
    yield "Half an "
    raise ModelError


def too_slow(request):
    time.sleep(1.5)
    return "Late."


@pytest.mark.parametrize(("answer", "reason"), [(cut_off, "broke off"), (too_slow, "took too long")])
def test_a_failing_model_server_is_explained_keeps_the_message_and_recovers(ada, monkeypatch, answer, reason):
    conversation = ada.converse()["id"]
    with ScriptedServer() as server:
        with serving(monkeypatch, chat_url=server.url, chat_model="scripted", server_timeout=1) as models:
            models.chat(wait=True)
            server.chat.answer = answer
            failed = ada.request("POST", f"/conversations/{conversation}/reply", {"text": "Are you there?"})
            assert failed.status_code == 503 and reason in failed.json()["detail"]
            server.chat.answer = "Yes."
            assert ada.call("POST", f"/conversations/{conversation}/retry")["text"] == "Yes."
        server.shutdown()
    assert [each["text"] for each in ada.log(conversation)] == ["Are you there?", "Yes."]


@pytest.mark.parametrize("event", ["Failed", "Failed: %s", "Failed: %r"])
def test_a_log_line_is_json_and_never_quotes_an_error(event):
    error = OSError(errno.EINVAL, "my locker code")
    record = logging.makeLogRecord(
        {"msg": event, "args": (error,) * ("%" in event), "exc_info": (OSError, error, None)}
    )
    line = WordlessFormatter().format(record)
    assert json.loads(line)["error"] == "OSError" and "locker" not in line


def test_an_upload_that_meets_a_full_disk_is_told_so(ada, monkeypatch):
    def no_room(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def upload(token):
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(gate.Pages()), base_url="http://localhost"
        ) as client:
            files, headers = {"file": ("big.txt", b"x" * 4_000_000)}, {"Authorization": f"Bearer {token}"}
            return await client.post("/api/v1/documents", files=files, headers=headers)

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", no_room)
    response = apart(asyncio.run, upload(ada.token))
    assert (response.status_code, "is full" in response.json()["detail"]) == (503, True)
