"""Fits the weights that tell a reply's invented words from its harmless ones, on the worlds that have replies."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import UUID

import numpy as np

from memories.language.script import has_chinese, sentences
from memories.language.specifics import specifics
from memories.language.tokens import tokens
from memories.recall.inventions import Addition
from memories.recall.support import added_by
from memories.recall.values import Item, Recall
from training.worlds import World

OTHER_DIGITS = str.maketrans("123456789", "456789123")
OTHER_LINES, SHARE_FOUND = 2, 0.7
LEAST_USES, LEAST_WEIGHT, DECAY, STEPS, RATE = 3, 0.08, 1.0, 300, 0.1


def fit_inventions(worlds: Sequence[World]) -> dict[str, float]:
    """Logistic regression by Adam, from zero."""
    added, invented = zip(*(each for world in worlds for each in _labelled(world)), *_advice(worlds), strict=True)
    uses = Counter(name for each in added for name in each.features)
    places = {name: place for place, name in enumerate(sorted(name for name in uses if uses[name] >= LEAST_USES))}
    cells = [(row, places[n], v) for row, each in enumerate(added) for n, v in each.features.items() if n in places]
    rows, columns, values = map(np.array, zip(*cells, strict=True))
    wanted, (weights, speed, size) = np.array(invented), np.zeros((3, len(places)))
    for step in range(1, STEPS + 1):
        chances = 1 / (1 + np.exp(-np.bincount(rows, values * weights[columns], len(added))))
        slope = np.bincount(columns, values * (chances - wanted)[rows], len(places)) + DECAY * weights
        speed, size = speed + 0.1 * (slope - speed), size + 0.01 * (slope**2 - size)
        weights = weights - RATE * (1 - step / STEPS) * speed / (np.sqrt(size / (1 - 0.99**step)) + 1e-4)
    return {name: round(float(w), 2) for name, w in zip(places, weights, strict=True) if abs(w) >= LEAST_WEIGHT}


def _labelled(world: World) -> Iterator[tuple[Addition, bool]]:
    """Each reply is taken to have been shown the lines that it rests on, and some others."""
    chance = random.Random(world.name)
    for example in (each for each in world.examples if each.reply):
        shown = [m for labels in (example.evidence, example.grounds) for m in world.messages if m.labels & labels]
        shown += chance.sample([each for each in world.messages if each not in shown], OTHER_LINES)
        items = [Item(UUID(int=0), "utterance", each.text, each.time, "Ada", ()) for each in shown]
        is_found = example.evidence and chance.random() < SHARE_FOUND
        recall = Recall("found" if is_found else "unsure", items, personal=True, asked=example.text)
        marked = " and ".join(re.findall("⟦(.*?)⟧", example.reply))
        invented = {*tokens(marked), *specifics(f"a {marked}")}
        reply = re.sub("[⟦⟧]", "", example.reply)
        added = list(added_by(reply, recall, [example.text]))
        yield from (
            (e, e.text in invented or (has_chinese(e.text) and e.text in marked)) for e in added if not e.is_certain
        )
        # Had other figures been told, those that the reply rightly gives would be invented.
        altered = replace(recall, items=[replace(item, text=item.text.translate(OTHER_DIGITS)) for item in items])
        for each in added_by(reply, altered, [example.text]):
            if each.text[0].isdigit() and not each.is_certain and each.text not in {e.text for e in added}:
                yield each, True


def _advice(worlds: Sequence[World]) -> Iterator[tuple[Addition, bool]]:
    """Few replies give advice with a figure in it, so the assistant's sentences in the other worlds stand in."""
    answer, nothing = "That is all in order.", Recall("found", (), personal=True)
    for message in (each for world in worlds for each in world.messages if each.role == "assistant"):
        for span in sentences(message.text):
            added = added_by(f"{answer} {message.text[slice(*span)]}", nothing, [answer])
            yield from ((each, False) for each in added if each.text[0].isdigit())
