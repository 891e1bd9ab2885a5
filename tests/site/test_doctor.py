import shutil
import socket
from types import SimpleNamespace

import pytest

from jobs.models import Job
from operations.doctor import data, fitness, machine
from tests.support.people import settle
from tests.support.server import natmem


def levels(findings):
    return [finding.level for finding in findings]


def test_the_doctor_names_each_fault_with_its_remedy_and_retries_failed_jobs(ada):
    ada.remember("I like tea")
    Job.objects.update(state=Job.State.FAILED, error="The model gave no vector.")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = natmem("doctor", "--quick", "--port", taken.getsockname()[1])
    assert done.returncode == 1 and "Faults found: 2" in done.stderr
    assert "already in use" in done.stdout and "--port" in done.stdout
    assert "The model gave no vector." in done.stdout and "--retry" in done.stdout
    assert natmem("doctor", "--quick", "--retry", "--port", 0).returncode == 0


def test_the_doctor_explains_a_database_that_is_down():
    done = natmem("doctor", "--quick", "--port", 0, NATMEM_DATABASE_URL="postgresql://ada:sesame@127.0.0.1:1/natmem")
    assert done.returncode == 1 and "cannot be reached" in done.stdout and "-> Start it" in done.stdout
    assert "sesame" not in done.stdout + done.stderr


def test_the_doctor_sees_memories_that_have_no_vector(ada, real_models):
    embedder = real_models.embedder(wait=True)
    ada.remember("I like tea")
    assert levels(data.index(embedder)) == ["warning"]
    settle()
    assert levels(data.index(embedder)) == ["ok"]


@pytest.mark.parametrize(("free", "level"), [(1e6, "fault"), (1e9, "warning"), (1e11, "ok")])
def test_the_doctor_judges_the_room_on_the_disk(monkeypatch, free, level):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    assert set(levels(machine.disk())) == {level}


def test_the_fitness_check_passes_a_capable_model_and_names_what_a_weak_one_fails(model):
    answers = iter(["It is 5831.", "I don't know.", "你住在成都。", '{"city": "Porto"}'])
    model.answer = lambda request: next(answers)
    assert levels(fitness.examine(model)) == ["ok", "ok"]
    answers = iter(["It is 5831.", "Dr Green.", "你住在成都。", '{"city": "Po'])
    assert "admit that it does not know, fill in JSON" in list(fitness.examine(model))[-1].text
