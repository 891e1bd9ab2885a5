"""Asks what the real messages add to, or contradict in, the prediction. With no prediction, it is direct extraction."""

from memories.forming.asking import Model
from memories.forming.guards import quotes
from memories.forming.proposals import NewFacts, Proposals
from memories.forming.scene import Scene
from memories.forming.transcript import LONGEST_REPLY_FOR_FACTS, TOKENS_A_FACT, Line, clipped, line_of, most_facts
from memories.language.cues import is_commitment

# It never stops of itself, and a person must read all that it proposes.
MOST_FROM_STARTER = 3
MOST_PEOPLE = 25


def distil(model: Model, scene: Scene) -> Proposals:
    """A weak model fills whatever room it is given. So the room follows how much was said, and grows if well used."""
    limit = MOST_FROM_STARTER if model.engine.is_starter else most_facts(model.engine)
    said = sum(len(part.text.encode()) for part in scene.parts if part.message.by_member)
    most = min(limit, 2 + said // (15 if model.is_trusted else 60))
    # A last reply explains no message, and matters only if it promises something.
    *parts, last = scene.parts
    parts += [last] if last.message.by_member or is_commitment(last.text) else []
    people = [f"{name} ({', '.join(roles)})" if roles else name for name, roles in scene.cast.roles.items()]
    context = {
        "scene": scene,
        "people": "; ".join(people[:MOST_PEOPLE]),
        "earlier": [Line(each.speaker, clipped(each.text, LONGEST_REPLY_FOR_FACTS)) for each in scene.earlier],
        "lines": [line_of(part) for part in parts],
    }
    while True:
        answer = model.ask(
            "distil", Proposals if scene.known else NewFacts, 2 * TOKENS_A_FACT * (most + 1), most=most, **context
        )
        shown = [*scene.earlier, *scene.messages]
        real = {fact.quote for fact in answer.facts if next(quotes.find(fact.quote, shown), None)}
        if most == limit or len(answer.facts) < most or len(real) <= most / 2:
            return answer
        most = min(limit, 2 * most)
