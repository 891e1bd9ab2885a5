"""Counts the calls and tokens that the pipeline spends on exam worlds, with a stand-in for a capable model.

    NATMEM_DATA_DIR=$(mktemp -d) python benchmarks/forming_cost.py EXAM.jsonl

The stand-in understands nothing. It makes an episode of every eight messages, and a fact of one member's message in
two, out of the messages' own words, so that every stage has work. Tokens are counted by the configured chat model.
"""

import json
import os
import re
import secrets
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import django

from inference.engines import ChatEngine, Request

EPISODE = 8
_LINE = re.compile(r'^\d+\. (".*?"): (".*")$', re.MULTILINE)


class StandIn:
    name, is_starter, context_tokens = "stand-in", False, 16_384

    def __init__(self, tokenizer: ChatEngine) -> None:
        self.count_tokens, self.drop_states = tokenizer.count_tokens, tokenizer.drop_states

    def stream(self, request: Request) -> Iterator[str]:
        assert request.schema
        reply = json.dumps(_answer(next(iter(request.schema["properties"])), request.turns[-1].text))
        # Each turn, and the opening of the reply, costs a few tokens of the chat template.
        request.usage.prompt_tokens = sum(self.count_tokens(turn.text) + 5 for turn in request.turns) + 7
        request.usage.reply_tokens = self.count_tokens(reply)
        yield reply


def _answer(first_field: str, material: str) -> dict[str, Any]:
    lines = [(json.loads(speaker), json.loads(text)) for speaker, text in _LINE.findall(material)]
    said = [(speaker, max(re.split(r"[.!?]", text), key=len).strip()[:110]) for speaker, text in lines][::2]
    told = [
        f"{speaker} said {re.sub(r'(?i)[^a-z](i|my|me|we|your?)(?![a-z])', '', ' ' + words)}."
        for speaker, words in said
    ]
    count = max(1, round(len(lines) / EPISODE))
    answers: dict[str, dict[str, Any]] = {
        "episodes": {
            "episodes": [[n + 1 for n in range(len(lines)) if n * count // len(lines) == e] for e in range(count)]
        },
        "narrative": {"narrative": " ".join(told)[:700], "cue": "their latest news"},
        "continues": {"continues": 0, "narrative": ""},
        "prediction": {"prediction": material[7:250]},
        "facts": {"facts": [_fact(speaker, words) for speaker, words in said if " " in words], "updates": []},
        "verdicts": {"verdicts": [{"relation": "new", "known": 0}] * material.count("New fact ")},
    }
    return answers[first_field]


def _fact(speaker: str, words: str) -> dict[str, Any]:
    attribute, value = sorted(words.split(), key=len)[-2:]
    named = {"subject": speaker, "attribute": attribute, "value": value, "sentence": f"{speaker}: {words}"}
    rest = {"category": "identity", "tags": ["life", "news"], "importance": 3, "lasting": True, "self_view": False}
    return {"quote": words, **named, **rest}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "natmem_site.settings"
    django.setup()
    from accounts import members
    from memories.engines import models
    from natmem_site import database
    from natmem_site.evaluation import exams
    from natmem_site.evaluation.sitting import Result, Sitting

    worlds = [world.model_copy(update={"questions": []}) for world in exams.read([Path(sys.argv[1])])]
    with database.opened():
        models().embedder(wait=True)
        engine: Any = StandIn(models().chat(wait=True))
        member = members.add_to_named_workspace("Benchmark", secrets.token_hex(4), secrets.token_urlsafe())
        result = Result()
        for world in worlds:
            Sitting(member, world, "full", engine).sit(result, lambda step: None)
    totals = Counter({"messages": sum(len(world.messages) for world in worlds)}) + result.forming
    for total in ("calls", "tokens"):
        totals[f"all.{total}"] = sum(count for name, count in result.forming.items() if name.endswith(total))
    for name, count in sorted(totals.items()):
        print(f"{name:36}{count / len(worlds):>10,.0f} a world")


if __name__ == "__main__":
    main()
