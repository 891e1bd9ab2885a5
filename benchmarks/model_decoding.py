"""Tokens a second: bound to a schema against free, and natmem's stream against a bare decode loop."""

from collections import deque
from collections.abc import Callable, Iterator

from benchmarks.model_bench import add_clock, arguments, load, model_path, report
from inference.engines import Request, Turn
from inference.local.context import Context
from inference.local.weights import Weights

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


def seconds_after_first(steps: Iterator[object], clock: Callable[[], float]) -> float:
    next(steps)
    started = clock()
    deque(steps, maxlen=0)
    return clock() - started


def main() -> None:
    options = add_clock(arguments(__doc__)).parse_args()
    path = model_path(options.model)
    chat = load(path, options.threads).chat(wait=True)
    context = Context(Weights(path), n_ctx=1024, n_outputs_max=1)
    prompt = chat.prompts.tokens(TURNS)

    def natmem(schema: dict | None) -> float:
        """Replies are added up until they are long enough, because a free one may end early."""
        tokens, seconds = 0, 0.0
        while tokens < TOKENS - 1:
            request = Request(TURNS, TOKENS, schema)
            seconds += seconds_after_first(chat.stream(request), options.clock)
            tokens += request.usage.reply_tokens - request.usage.cut_off
        return tokens / seconds

    def bare() -> Iterator[None]:
        context.clear()
        context.read(prompt, 0, options.threads)
        for position in range(len(prompt), len(prompt) + TOKENS):
            yield
            context.read([int(context.logits().argmax())], position, options.threads)

    bound, free, loop = [], [], []
    for _ in range(options.rounds):
        bound.append(natmem(SCHEMA))
        free.append(natmem(None))
        loop.append(TOKENS / seconds_after_first(bare(), options.clock))
    report(f"Schema-bound against free on {options.model}", bound, free, "tokens/s", "≥ 0.9")
    report(f"Streamed against a bare loop on {options.model}", free, loop, "tokens/s", "≥ 0.95")


if __name__ == "__main__":
    main()
