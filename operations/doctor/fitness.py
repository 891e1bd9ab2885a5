"""Loads the models, and puts four small tasks to the chat model. It catches an unfit model, and ranks no good ones."""

import json
import re
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

from inference.engines import ChatEngine, Embedder, ModelError, Request, Turn
from inference.models import Models
from operations.doctor.findings import Finding, fault, ok, warning

SLOW_SECONDS = 10
NOTES = "Answer in one short sentence, from these notes alone. If they do not say, answer that you don't know.\n"
CITY = {
    "type": "object",
    "properties": {"city": {"type": "string", "maxLength": 30}},
    "required": ["city"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Task:
    skill: str
    prompt: str
    is_right: Callable[[str], object]
    schema: dict[str, Any] | None = None


def _names_the_city(answer: str) -> bool:
    try:
        return "porto" in json.loads(answer)["city"].lower()
    except (ValueError, KeyError, TypeError, AttributeError):
        return False


TASKS = [
    Task(
        "answer from evidence",
        f"{NOTES}- My bicycle is green.\n- My gate code is 5831.\n\nWhat is my gate code?",
        lambda answer: "5831" in answer,
    ),
    Task(
        "admit that it does not know",
        f"{NOTES}- My bicycle is green.\n\nWhat is my dentist called?",
        re.compile(r"(?i)(n[o'’]t|no|cannot) .{0,20}(know|say|mention|information|contain|specif|includ|state)").search,
    ),
    Task(
        "read Chinese",
        "只根据笔记，用一句中文回答。\n- 我的猫叫豆豆。\n- 我住在成都。\n\n我住在哪个城市？",
        lambda answer: "成都" in answer,
    ),
    Task(
        "fill in JSON",
        'I left Oslo, and now I live in Porto. Where do I live? Answer as {"city": ...}.',
        _names_the_city,
        CITY,
    ),
]


def check(models: Models) -> Generator[Finding, None, Embedder | None]:
    """Returns the embedder, if it works."""
    present = {each.is_chat for each in models.catalogue() if each.is_present}
    has_embedder = False in present or "embed_model" in models.settings.fixed
    has_chat = True in present or bool(models.connection) or "chat_model" in models.settings.fixed
    embedder = None
    if not (has_embedder and has_chat):
        yield warning("models", "They have not been downloaded yet", "Run `natmem serve`, which fetches them.")
        return None
    try:
        embedder = models.embedder(wait=True)
        embedder.embed(["natmem"])
        yield ok("embedder", f"{embedder.name}, {embedder.dimensions} dimensions")
    except ModelError as error:
        embedder = None
        yield _failure("embedder", error, models)
    try:
        yield from examine(models.chat(wait=True))
    except ModelError as error:
        yield _failure("chat model", error, models)
    return embedder


def _failure(subject: str, error: ModelError, models: Models) -> Finding:
    if problem := next((each for each in models.status().problems if str(each) == str(error)), None):
        return fault(subject, problem.cause, problem.remedy)
    return fault(subject, str(error), "Check the model's file or server, or choose another model under Admin, Models.")


def examine(engine: ChatEngine) -> Iterator[Finding]:
    yield ok("chat model", f"{engine.name}, with a window of {engine.context_tokens:,} tokens")
    missed, waits = [], []
    for task in TASKS:
        started = time.monotonic()
        pieces = iter(engine.stream(Request([Turn("user", task.prompt)], 40, task.schema, temperature=0)))
        first = next(pieces, "")
        waits.append(time.monotonic() - started)
        if not task.is_right(first + "".join(pieces)):
            missed.append(task.skill)
    text = f"{len(TASKS) - len(missed)} of {len(TASKS)} tasks right; a short prompt took {min(waits):.1f} s to read"
    if missed or engine.is_starter:
        text += f". It failed to {', '.join(missed)}" if missed else ", but this is the starter model"
        yield warning("fitness", text, "Memory is safe, but answers will be poor. Choose a larger model.")
    elif min(waits) > SLOW_SECONDS / 5:
        yield warning("fitness", text, "Replies will be slow. Choose a smaller model, or use a GPU or a model server.")
    else:
        yield ok("fitness", text)
