"""Counts the calls and tokens that the pipeline spends on exam worlds, with a stand-in for a capable model.

    python -m benchmarks.forming_cost EXAM.jsonl

The stand-in understands nothing. It makes an episode of every eight messages, and a fact of every other message, out of
their own words, so that every stage has work. Nearness is by shared words, and the starter model counts the tokens.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from inference.engines import ChatEngine, Request
from inference.models import Models, ModelSettings
from memories.forming import pipeline, transcript
from memories.forming.asking import Model
from memories.forming.values import ASSISTANT, Claim, Episode, Fact, Message
from memories.language.words import content_words
from natmem_site.evaluation import exams
from natmem_site.folders import cache_dir

Held = TypeVar("Held")
_words = cache(content_words)
EPISODE = 8
_LINE = re.compile(r'^\d+\. (".*?"): (".*")$', re.MULTILINE)


class StandIn:
    name, is_starter, context_tokens = "stand-in", False, 16_384

    def __init__(self, tokenizer: ChatEngine) -> None:
        self.count_tokens = tokenizer.count_tokens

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


class Lists:
    def __init__(self) -> None:
        self.episodes: list[Episode] = []
        self.facts: list[Fact] = []

    def episodes_near(self, episode: Episode) -> Sequence[Episode]:
        return _nearest(episode.narrative, self.episodes, lambda each: each.narrative, 5)

    def facts_related_to(self, text: str) -> Sequence[Fact]:
        return _nearest(text, self.facts, lambda each: each.sentence, 10)

    def facts_near(self, claim: Claim) -> Sequence[Fact]:
        return _nearest(claim.sentence, self.facts, lambda each: each.sentence, 5)

    def attributes(self, known: Sequence[Fact]) -> Sequence[str]:
        return [fact.attribute for fact in self.facts[:30]]


def _nearest(text: str, among: list[Held], told: Callable[[Held], str], limit: int) -> list[Held]:
    return sorted(among, key=lambda each: -len(_words(text) & _words(told(each))))[:limit]


def _form(world: exams.World, model: Model) -> None:
    memory = Lists()
    for _, session in groupby(world.messages, lambda message: message.session):
        waiting = [
            Message(
                uuid4(), m.name or (ASSISTANT if m.role == "assistant" else "user"), m.text, m.time, n, m.role == "user"
            )
            for n, m in enumerate(session)
        ]
        while window := transcript.window(waiting, model.engine):
            waiting, episodes = waiting[len(window) :], []
            for formed in pipeline.form(model, memory, window, "full"):
                episodes += [replace(formed.episode, id=uuid4())] if formed.episode else []
                memory.facts += [
                    Fact(uuid4(), c.subject, c.attribute, c.value, c.sentence, c.quote.moment) for c, _ in formed.claims
                ]
            memory.episodes += episodes
    model.tally.update(messages=len(world.messages), episodes=len(memory.episodes), facts=len(memory.facts))


def main() -> None:
    worlds = exams.read([Path(sys.argv[1])])
    engine: Any = StandIn(Models(ModelSettings(cache_dir(), chat_model="smollm2-135m")).chat(wait=True))
    model = Model(engine)
    for world in worlds:
        _form(world, model)
    totals = Counter(
        {
            f"all.{what}": sum(n for name, n in model.tally.items() if name.endswith(what))
            for what in ("calls", "tokens")
        }
    )
    for name, count in sorted((totals + model.tally).items()):
        print(f"{name:36}{count / len(worlds):>10,.0f} a world")


if __name__ == "__main__":
    main()
