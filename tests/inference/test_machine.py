import pytest

from inference import machine
from inference.choices import Plan
from inference.cores import Cores
from inference.files import ModelFiles
from inference.local import fit

FAST, MIDDLING, SLOW = 1e12, 1e11, 1e10


@pytest.mark.parametrize(
    ("memory", "speed", "name"),
    [
        (16e9, FAST, "qwen3.5-4b"),
        (4e9, FAST, "qwen3.5-2b"),
        (2e9, FAST, "qwen3.5-0.8b"),
        (16e9, MIDDLING, "qwen3.5-2b"),
        (16e9, SLOW, "qwen3.5-0.8b"),
    ],
)
def test_a_small_or_slow_machine_gets_a_smaller_qwen(tmp_path, monkeypatch, memory, speed, name):
    monkeypatch.setattr(machine, "memory_bytes", lambda: int(memory))
    monkeypatch.setattr(fit, "weights_a_second", lambda: speed)
    assert fit.Fit(ModelFiles(tmp_path, "", print), 1, 0, print).qwen().name == name


def test_the_machine_is_measured_only_at_the_first_start(tmp_path, monkeypatch):
    def estimate():
        return fit.Fit(ModelFiles(tmp_path, "", print), 1, 0, print).first_token_seconds("qwen3.5-4b")

    first = estimate()
    monkeypatch.delattr(fit, "weights_a_second")
    assert first > 0 and estimate() == pytest.approx(first)


@pytest.mark.parametrize(
    ("speed", "plan"),
    [(None, Plan()), (5000, Plan()), (80, Plan(700, "full")), (20, Plan(300, "direct")), (5, Plan(300, "rules"))],
)
def test_the_plan_follows_the_reading_speed(speed, plan):
    assert Plan.for_speed(speed) == plan


def test_a_containers_limits_count(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("1000000\n")
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    assert (machine.memory_bytes(), machine.core_count()) == (1_000_000, 1)


@pytest.mark.parametrize(("taken", "threads"), [(0.1, 8), (3, 5), (8, 1)])
def test_threads_leave_out_the_cores_that_other_programs_use(monkeypatch, taken, threads):
    monkeypatch.setattr(machine, "core_count", lambda: 8)
    monkeypatch.setattr(machine, "usable_cpus", lambda: list(range(8)))
    samples = iter([(-10, 0), (0, 10 * taken)])
    monkeypatch.setattr(Cores, "_take_sample", lambda self: next(samples))
    assert Cores().threads("reply") == threads


def test_background_work_and_the_embedder_share_the_cores():
    cores = Cores(8)
    with cores.working("background"):
        assert cores.threads("background") == 8
        with cores.working("embedding"):
            assert cores.threads("background") + cores.threads("embedding") == 8


def test_a_reply_keeps_the_cores_from_the_embedder():
    cores = Cores(8)
    with cores.working("reply"), cores.working("embedding"):
        assert (cores.threads("reply"), cores.threads("embedding")) == (8, 1)
