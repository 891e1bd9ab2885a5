"""Tokens a second: bound to a schema against free, and as received over the socket against a bare decode loop."""

import time
from collections import deque
from collections.abc import Iterator

from accounts.scope import member_scope
from benchmarks.household import conversation_of, is_writing, new_member, send
from benchmarks.models import arguments, load, model_path, report
from benchmarks.served import serving, talker
from chat import messages
from chat.models import Message
from inference.engines import Request, Turn
from inference.local.chat import LocalChat
from inference.local.context import Context
from inference.local.weights import Weights
from operations import database
from tests.site.services import Natmem

TURNS = [
    Turn("system", "List the facts that the user states, as JSON, each with a subject, attribute, value and sentence."),
    Turn(
        "user", "I moved to Shanghai in May. My sister Mei is vegan, and my dog Bao is four. I teach piano on Mondays."
    ),
]
TEXT = {"type": "string", "maxLength": 60}
FIELDS = {"subject": TEXT, "attribute": TEXT, "value": TEXT, "kind": {"enum": ["fact", "promise"]}, "sentence": TEXT}
FACT = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}
FACTS = {"type": "array", "items": FACT, "minItems": 4, "maxItems": 8}
SCHEMA = {"type": "object", "properties": {"facts": FACTS}, "required": ["facts"]}
TOKENS = 100
STORY = "Write a very long story about a lighthouse."
WINDOW = 1024
# A reply may fill a quarter of the window, and its first token is not timed.
STEPS = WINDOW // 4 - 1


def seconds_after_first(steps: Iterator[object]) -> float:
    next(steps)
    started = time.perf_counter()
    deque(steps, maxlen=0)
    return time.perf_counter() - started


def engine_speed(engine: LocalChat, schema: dict | None) -> float:
    """Replies are added up until they are long enough, because a free one may end early."""
    tokens, seconds = 0, 0.0
    while tokens < TOKENS - 1:
        request = Request(TURNS, TOKENS, schema)
        seconds += seconds_after_first(engine.stream(request))
        tokens += request.usage.reply_tokens - request.usage.cut_off
    return tokens / seconds


def socket_speed(server: Natmem, engine: LocalChat) -> tuple[float, list[int]]:
    """From the first words received to the last, for a reply that ran to its limit. And its prompt."""
    while True:
        member = new_member()
        with talker(server, member, conversation_of(member)) as ada:
            prompt, frames = engine.prompts.tokens(ada.prompt(STORY, engine)), send(ada.socket, STORY)
            arrivals = []
            for frame in frames:
                if frame["type"] == "text":
                    arrivals.append(time.perf_counter())
                elif not is_writing(member, ada.conversation.id):
                    break
            with member_scope(member):
                reply = messages.log_of(ada.conversation).last()
            ada.rest()
        if reply and reply.state == Message.State.DONE and reply.cut_off:
            return STEPS / (arrivals[-1] - arrivals[0]), prompt


def bare_speed(context: Context, prompt: list[int], threads: int) -> float:
    """Greedy, with no sampling, no text and no reader."""
    context.clear()
    context.read(prompt, 0, threads)
    started = time.perf_counter()
    for position in range(len(prompt), len(prompt) + STEPS):
        context.read([int(context.logits().argmax())], position, threads)
    return STEPS / (time.perf_counter() - started)


def main() -> None:
    options = arguments(__doc__).parse_args()
    engine = load(path := model_path(options.model), options.threads)
    bound, free, received, bare = [], [], [], []
    for _ in range(options.rounds):
        bound.append(engine_speed(engine, SCHEMA))
        free.append(engine_speed(engine, None))
    context = Context(Weights(path), n_ctx=WINDOW, n_outputs_max=1)
    with serving(path, options.threads, NATMEM_CONTEXT_TOKENS=WINDOW) as server:
        for _ in range(options.rounds):
            speed, prompt = socket_speed(server, engine)
            received.append(speed)
            bare.append(bare_speed(context, prompt, options.threads))
    report(f"Schema-bound against free on {options.model}", bound, free, "tokens/s", "≥ 0.9")
    report(f"Over the socket against a bare loop on {options.model}", received, bare, "tokens/s", "≥ 0.95")


if __name__ == "__main__":
    with database.opened():
        main()
