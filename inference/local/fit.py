"""How fast this machine reads a prompt, and so which Qwen suits it."""

import platform
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import llama_cpp

from inference import catalogue, machine
from inference.choices import SLOWEST_FOR_FORMING, TURN_TOKENS, WANTED_SECONDS
from inference.engines import ModelError
from inference.files import ModelFiles
from inference.local.context import Context
from inference.local.shapes import SHAPES
from inference.local.weights import Weights

# Largest first, with the memory that a machine needs to run it beside PostgreSQL and a browser.
NEEDS = {catalogue.QWEN_4B.name: 7e9, catalogue.QWEN_2B.name: 3.5e9, catalogue.QWEN_08B.name: 0}
SMOL_NEEDS, SMOL_BLOCK_WEIGHTS = 6e9, 1_610_000_000
PROBE = replace(SHAPES[catalogue.QWEN_08B.name], blocks=4, vocabulary=288)
PROBE_TOKENS = 128
# What is left of the probe's speed behind a long prefix, and with threads that wait for each other.
EFFICIENCY = 0.8


class Fit:
    def __init__(self, files: ModelFiles, cores: int, gpu_layers: int | None, report: Callable[[str], None]) -> None:
        self._files = files
        self._cores = cores
        self._has_gpu = gpu_layers != 0 and llama_cpp.llama_supports_gpu_offload()
        self._report = report
        self.is_measured = False

    def qwen(self) -> catalogue.ChatModel:
        """The largest that fits in memory and starts a reply in time. But one that is here already goes first."""
        suitable = [name for name, needed in NEEDS.items() if needed <= machine.memory_bytes()]
        quick = (name for name in suitable if (self.first_token_seconds(name) or 0) <= WANTED_SECONDS)
        best = next(quick, suitable[-1])
        models = [catalogue.CHAT_MODELS[name] for name in (best, *NEEDS)]
        if present := next((model for model in models if self._files.path(model).exists()), None):
            return present
        self._report(f"{best} suits this machine's memory and speed. An admin can choose another.")
        return models[0]

    def can_run_smol(self) -> bool:
        speed = self.reading_speed(SMOL_BLOCK_WEIGHTS)
        return machine.memory_bytes() >= SMOL_NEEDS and (speed is None or speed >= SLOWEST_FOR_FORMING)

    def first_token_seconds(self, name: str) -> float | None:
        speed = self.reading_speed(SHAPES[name].block_weights) if name in SHAPES else None
        return speed and TURN_TOKENS / speed

    def reading_speed(self, block_weights: int) -> float | None:
        """Prompt tokens a second. None on a GPU, which is taken to be fast enough, or if the probe could not run."""
        return self._core_speed and self._core_speed * self._cores * EFFICIENCY / block_weights

    @cached_property
    def _core_speed(self) -> float | None:
        speed = None
        with suppress(OSError, ModelError):
            speed = None if self._has_gpu else self._noted_speed()
        self.is_measured = True
        return speed

    def _noted_speed(self) -> float:
        # The folder may have been copied from another machine.
        this_machine = f"{platform.machine()} {machine.core_count()} {machine.memory_bytes() >> 30}"
        note = self._files.folder / "speed"
        with suppress(OSError, ValueError):
            noted_machine, _, noted_speed = note.read_text().rpartition(" ")
            if noted_machine == this_machine and int(noted_speed) > 0:
                return int(noted_speed)
        speed = weights_a_second()
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(f"{this_machine} {speed:.0f}")
        return speed


def weights_a_second() -> float:
    """One core's speed on a few blocks of a random Qwen. It counts CPU time, so other programs do not sway it."""
    # Only a first start needs the GGUF writer.
    from inference.local.random_qwen import write_random_qwen

    with TemporaryDirectory() as folder:
        weights = Weights(write_random_qwen(Path(folder, "probe.gguf"), PROBE), gpu_layers=0)
        context = Context(weights, n_ctx=3 * PROBE_TOKENS, n_outputs_max=1)
        seconds = []
        for batch in range(3):
            started = time.thread_time()
            context.read(range(PROBE_TOKENS), batch * PROBE_TOKENS, threads=1)
            seconds.append(time.thread_time() - started)
        return PROBE.block_weights * PROBE_TOKENS / min(seconds)
