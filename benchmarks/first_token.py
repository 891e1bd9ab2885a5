"""Time to the first token, with 2,500 stable and 400 new tokens, after another member's turn.

natmem is timed from the message sent over its socket to the first words received, so storing and recall are included.
llama-cpp-python's stock create_chat_completion, and llama-server with its caching on, are handed the finished prompt.
"""

import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.models import arguments, load, model_path, report
from benchmarks.served import ada_and_ben
from inference.engines import Turn
from inference.turns import as_messages
from operations import database
from tests.site.services import Service, llama_server_program
from tests.support.server import free_port

REPLY_TOKENS = 4
WINDOW = 4096
TARGETS = {"stock": "≤ 0.25", "llama-server": "≤ 1.1"}

Side = Callable[[list[Turn]], Iterator[str]]


def stock(path: Path, threads: int) -> Side:
    from llama_cpp import Llama

    llama = Llama(str(path), n_ctx=WINDOW, n_threads=threads, n_threads_batch=threads, verbose=False)

    def reply(turns: list[Turn]) -> Iterator[str]:
        for chunk in llama.create_chat_completion(as_messages(turns), max_tokens=REPLY_TOKENS, stream=True):
            yield chunk["choices"][0]["delta"].get("content") or ""

    return reply


@contextmanager
def llama_server(path: Path, threads: int) -> Iterator[Side]:
    port = free_port()
    options = ["-m", path, "-t", threads, "-tb", threads, "-c", 2 * WINDOW, "--port", port, "--jinja"]
    # It may close a connection that was kept open, just as the next request is sent.
    headers = {"Connection": "close"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=None, trust_env=False)

    def reply(turns: list[Turn]) -> Iterator[str]:
        body = {"messages": as_messages(turns), "max_tokens": REPLY_TOKENS, "stream": True, "cache_prompt": True}
        body["chat_template_kwargs"] = {"enable_thinking": False}
        with client.stream("POST", "/v1/chat/completions", json=body) as response:
            for line in response.raise_for_status().iter_lines():
                if line.startswith("data: {"):
                    chunk = json.loads(line[6:])
                    yield chunk["choices"][0]["delta"].get("content") or ""
                    if "timings" in chunk:
                        print(f"  llama-server read {chunk['timings']['prompt_n']} tokens")

    with Service([llama_server_program(), *options], lambda: client.get("/health").is_success):
        yield reply


def first_token_seconds(pieces: Iterator[str]) -> float:
    started = time.perf_counter()
    next(filter(None, pieces), None)
    seconds = time.perf_counter() - started
    deque(pieces, maxlen=0)
    return seconds


def main() -> None:
    options = arguments(__doc__).parse_args()
    engine = load(path := model_path(options.model), options.threads)
    seconds = defaultdict(list)
    with ada_and_ben(path, options.threads, engine) as (_, ada, ben), llama_server(path, options.threads) as server:
        rivals = {"llama-server": server, "stock": stock(path, options.threads)}
        questions = ada.questions(engine)
        first_token_seconds(server(ada.prompt(opening := next(questions), engine)))
        ada.first_token_seconds(opening)
        ada.rest()
        for number in range(options.rounds):
            greeting, question = f"Hello for the {number + 1}th time", next(questions)
            others, own = ben.prompt(greeting, engine), ada.prompt(question, engine)
            ben.first_token_seconds(greeting)
            ben.rest()
            seconds["natmem"].append(ada.first_token_seconds(question))
            ada.rest()
            for name, rival in rivals.items():
                first_token_seconds(rival(others))
                seconds[name].append(first_token_seconds(rival(own)))
            stable, whole = len(engine.prompts.prefix(own[:-1])), len(engine.prompts.tokens(own))
            times = ", ".join(f"{name} {each[-1]:.2f} s" for name, each in seconds.items())
            print(f"  {stable} stable and {whole - stable} new tokens: {times}", flush=True)
    for name, target in TARGETS.items():
        report(f"First token on {options.model}, against {name}", seconds["natmem"], seconds[name], "s", target)


if __name__ == "__main__":
    with database.opened():
        main()
