"""What the model benchmarks share. They run on the starter, a GGUF, or random weights in the shape of a Qwen3.5.

Speed does not depend on the weights' values, so a random model times like the real one with no download.
"""

import argparse
from pathlib import Path
from statistics import median

import gguf

from inference import catalogue, machine
from inference.files import ModelFiles
from inference.local.chat import LocalChat
from inference.local.random_qwen import write_random_qwen
from inference.local.shapes import SHAPES
from inference.models import Models, ModelSettings
from operations.folders import cache_dir

TEMPLATE = Path(__file__).parent.parent / "tests/inference/qwen_template.jinja"
RANDOM = {f"random-{name}": shape for name, shape in SHAPES.items()}


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    choices = ", ".join([*catalogue.CHAT_MODELS, *RANDOM])
    parser.add_argument("--model", default=catalogue.STARTER.name, help=f"a GGUF's path, or one of {choices}")
    parser.add_argument("--threads", type=int, default=machine.core_count())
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
        # With the starter's merges, English takes about as many tokens as it would in Qwen.
        merges = starter_tokenizer("merges")
        write_random_qwen(path.with_suffix(".part"), RANDOM[name], TEMPLATE.read_text(), merges).replace(path)
    return path


def starter_tokenizer(part: str) -> list[str]:
    return gguf.GGUFReader(model_path(catalogue.STARTER.name)).fields[f"tokenizer.ggml.{part}"].contents()


def load(path: Path, threads: int) -> LocalChat:
    settings = ModelSettings(cache_dir(), chat_model=str(path), threads=threads)
    engine = Models(settings, report=lambda line: None).chat(wait=True)
    assert isinstance(engine, LocalChat)
    return engine


def report(label: str, ours: list[float], theirs: list[float], unit: str, target: str) -> None:
    """Both sides of a round run back to back, so the ratio within a round is the figure least moved by other load."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=False)]
    print(
        f"{label}: {median(ours):.2f} against {median(theirs):.2f} {unit}, ratio {median(ratios):.2f} "
        f"({min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds), target {target}"
    )
