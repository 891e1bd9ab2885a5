"""Chooses, once, the largest Qwen that fits this machine's memory and starts a reply within about ten seconds."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import llama_cpp

from inference import catalogue, machine
from inference.engines import ModelError
from inference.files import ModelFiles
from inference.local.context import Context
from inference.local.shapes import SHAPES
from inference.local.weights import Weights

# Largest first, with the memory that a machine needs to run it beside PostgreSQL and a browser.
NEEDS = {catalogue.QWEN_4B: 7e9, catalogue.QWEN_2B: 3.5e9, catalogue.QWEN_08B: 0}
# A turn brings about 400 new tokens, with its evidence.
WANTED_TOKENS_A_SECOND = 400 / 10
PROBE = replace(SHAPES[catalogue.QWEN_08B.name], blocks=4, vocabulary=288)
PROBE_TOKENS = 128
# What is left of the probe's speed behind a long prefix, and with threads that wait for each other.
EFFICIENCY = 0.8


def choose_qwen(
    files: ModelFiles, cores: int, gpu_layers: int | None, report: Callable[[str], None]
) -> catalogue.ChatModel:
    """A Qwen that is in the models folder already is used, whatever its size."""
    if present := next((model for model in NEEDS if files.path(model).exists()), None):
        return present
    note = files.folder / "chosen-model"
    with suppress(OSError, KeyError, UnicodeError):
        return catalogue.CHAT_MODELS[note.read_text().strip()]
    has_gpu = gpu_layers != 0 and llama_cpp.llama_supports_gpu_offload()
    speed = math.inf
    # If the probe cannot run, memory alone decides.
    with suppress(OSError, ModelError):
        speed = speed if has_gpu else weights_a_second() * cores * EFFICIENCY
    model = best_fit(machine.memory_bytes(), speed)
    report(f"{model.name} suits this machine's memory and speed. Set NATMEM_CHAT_MODEL to choose another.")
    with suppress(OSError):
        files.folder.mkdir(parents=True, exist_ok=True)
        note.write_text(model.name)
    return model


def best_fit(memory_bytes: int, weights_a_second: float) -> catalogue.ChatModel:
    for model, needed in NEEDS.items():
        if memory_bytes >= needed and weights_a_second / SHAPES[model.name].block_weights >= WANTED_TOKENS_A_SECOND:
            return model
    return catalogue.QWEN_08B


def weights_a_second() -> float:
    """One core's speed on a few blocks of a random Qwen. It counts CPU time, so other programs do not sway it."""
    # Only a first start needs the GGUF writer.
    from inference.local.random_qwen import write_random_qwen

    with TemporaryDirectory() as folder:
        weights = Weights(write_random_qwen(Path(folder, "probe.gguf"), PROBE), gpu_layers=0)
        context = Context(weights, n_ctx=2 * PROBE_TOKENS, n_outputs_max=1)
        context.read(range(PROBE_TOKENS), 0, threads=1)
        started = time.thread_time()
        context.read(range(PROBE_TOKENS), PROBE_TOKENS, threads=1)
        return PROBE.block_weights * PROBE_TOKENS / (time.thread_time() - started)
