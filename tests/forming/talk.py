"""Messages, proposals and a model for the tests of forming."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from memories.language.secrets import mask
from memories.language.statements import ASSISTANT, Message
from memories.language.voice import borrowed, set_apart

# A Sunday.
NOW = datetime(2023, 5, 7, 12, tzinfo=UTC)


def talk(*texts):
    """Ana's messages, a minute apart. One that starts with "A: " is the assistant's."""
    messages = []
    for position, text in enumerate(texts):
        by_member = not text.startswith("A: ")
        text = mask(text.removeprefix("A: "))
        earlier = [message.text for message in messages if message.by_member]
        spans = [borrowed(text, earlier), set_apart(text, "".join(earlier[-1:]))] if by_member else []
        time = NOW + timedelta(minutes=position)
        messages.append(
            Message(
                uuid4(), "Ana" if by_member else ASSISTANT, text, time, position, by_member, None, *map(tuple, spans)
            )
        )
    return messages


def proposal(quote, attribute, value, sentence, subject="Ana", **more):
    fields = {"quote": quote, "subject": subject, "attribute": attribute, "value": value, "sentence": sentence}
    return {"category": "identity"} | fields | more


STAGES = {
    "episodes": "partition",
    "narrative": "narrate",
    "continues": "integrate",
    "prediction": "predict",
    "facts": "distil",
    "verdicts": "consolidate",
    "goal": "summarise",
}
NOTHING = {
    "partition": {"episodes": []},
    "narrate": {"narrative": "", "cue": ""},
    "integrate": {"continues": 0, "narrative": ""},
    "predict": {"prediction": ""},
    "distil": {"facts": [], "updates": []},
    "consolidate": {"verdicts": [{"relation": "new", "known": 0}]},
    "summarise": {"goal": "", "decisions": [], "open": []},
    "other": "Noted.",
}


class StagedModel:
    """Answers by stage. An answer is a value, raw text, an error, or a function of the prompt that gives one."""

    name = "staged"
    context_tokens = 8192
    is_starter = False

    def __init__(self, **answers):
        self.answers = NOTHING | answers
        self.prompts = []

    @property
    def stages(self):
        return [stage for stage, _ in self.prompts]

    def count_tokens(self, text):
        return len(text.encode()) // 4 + 1

    def stream(self, request):
        stage = STAGES.get(next(iter(request.schema["properties"])), "other") if request.schema else "other"
        prompt = "\n".join(turn.text for turn in request.turns)
        self.prompts.append((stage, prompt))
        answer = self.answers[stage]
        answer = answer(prompt) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        request.usage.prompt_tokens, request.usage.reply_tokens = self.count_tokens(prompt), self.count_tokens(text)
        yield text

    def prepare(self, turns, tenant):
        pass

    def drop_states(self):
        pass
