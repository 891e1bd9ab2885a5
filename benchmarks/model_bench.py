"""What the model benchmarks share. They run on the starter, a GGUF, or random weights in the shape of a Qwen3.5.

Speed does not depend on the weights' values, so a random model times like the real one with no download.
"""

import argparse
import random
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import psutil

from inference import catalogue
from inference.files import ModelFiles
from inference.local.random_qwen import write_random_qwen
from inference.local.shapes import SHAPES
from inference.models import Models, ModelSettings
from natmem_site.folders import cache_dir

TEMPLATE = Path(__file__).parent.parent / "tests/inference/qwen_template.jinja"
WORDS = ["we", "walked", "to", "the", "market", "and", "bought", "tea", "for", "my", "sister", "on", "a", "cold", "day"]
RANDOM = {f"random-{name}": shape for name, shape in SHAPES.items()}


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    choices = ", ".join([*catalogue.CHAT_MODELS, *RANDOM])
    parser.add_argument("--model", default=catalogue.STARTER.name, help=f"a GGUF's path, or one of {choices}")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    return parser


def model_path(name: str) -> Path:
    if name in catalogue.CHAT_MODELS:
        files = ModelFiles(cache_dir() / "models", ModelSettings.from_environment(cache_dir()).hf_endpoint, print)
        return files.obtain(catalogue.CHAT_MODELS[name], lambda done, total: None)
    if name not in RANDOM:
        return Path(name)
    path = cache_dir() / "benchmarks" / f"{name}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_random_qwen(path.with_suffix(".part"), RANDOM[name], TEMPLATE.read_text()).replace(path)
    return path


def load(path: Path, threads: int) -> Models:
    """The chat model, with the default embedder to hand."""
    return Models(ModelSettings(cache_dir(), chat_model=str(path), threads=threads), report=lambda line: None)


def filler(count_tokens: Callable[[str], int], tokens: int, seed: int) -> str:
    """Text of that many tokens, which starts differently for every seed."""
    choose = random.Random(seed).choice
    text = f"{seed}."
    while (missing := tokens - count_tokens(text)) > 0:
        text += "".join(f" {choose(WORDS)}" for _ in range(missing // 10 + 1))
    return text


def add_clock(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "--cpu-time",
        dest="clock",
        action="store_const",
        const=cpu_seconds,
        default=time.perf_counter,
        help="count CPU time, which with one thread is near what an idle machine's clock would show",
    )
    return parser


def cpu_seconds() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def first_token_seconds(pieces: Iterator[str], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    next(filter(None, pieces), None)
    seconds = clock() - started
    deque(pieces, maxlen=0)
    return seconds


def report(label: str, ours: list[float], theirs: list[float], unit: str, target: str) -> None:
    """Both sides of a round run back to back, so the ratio within a round is the figure least moved by other load."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=False)]
    print(
        f"{label}: {median(ours):.2f} against {median(theirs):.2f} {unit}, ratio {median(ratios):.2f} "
        f"({min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds), target {target}"
    )
