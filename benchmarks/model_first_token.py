"""Time to the first token, with 2,500 stable and 400 new tokens, after another member's turn.

natmem's engine runs against llama-cpp-python's stock create_chat_completion and, if it is on PATH or named, against
llama-server with its caching on. All get the same conversation, model and threads. Recall is not included.
"""

import json
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.model_bench import add_clock, arguments, filler, first_token_seconds, load, model_path, report
from inference.engines import Request, Turn
from inference.local.chat import LocalChat
from inference.turns import as_messages

STABLE_TOKENS, NEW_TOKENS, OTHER_MEMBER_TOKENS = 2500, 400, 300
REPLY_TOKENS = 4
WINDOW = 4096

Side = Callable[[list[Turn], str], Iterator[str]]


def stock(path: Path, threads: int) -> Side:
    from llama_cpp import Llama

    llama = Llama(str(path), n_ctx=WINDOW, n_threads=threads, n_threads_batch=threads, verbose=False)

    def reply(turns: list[Turn], member: str) -> Iterator[str]:
        for chunk in llama.create_chat_completion(as_messages(turns), max_tokens=REPLY_TOKENS, stream=True):
            yield chunk["choices"][0]["delta"].get("content") or ""

    return reply


@contextmanager
def llama_server(program: str, path: Path, threads: int) -> Iterator[Side]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", path, "-t", threads, "-tb", threads, "-c", 2 * WINDOW, "--port", port, "--jinja"]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False)

    def reply(turns: list[Turn], member: str) -> Iterator[str]:
        body = {"messages": as_messages(turns), "max_tokens": REPLY_TOKENS, "stream": True, "cache_prompt": True}
        body["chat_template_kwargs"] = {"enable_thinking": False}
        with client.stream("POST", "/v1/chat/completions", json=body) as response:
            for line in response.raise_for_status().iter_lines():
                if line.startswith("data: {"):
                    chunk = json.loads(line[6:])
                    yield chunk["choices"][0]["delta"].get("content") or ""
                    if "timings" in chunk and member == "ana":
                        print(f"  llama-server read {chunk['timings']['prompt_n']} tokens")

    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_up(client):
                if process.poll() is not None:
                    raise SystemExit(f"{program} could not load {path}.")
                time.sleep(0.2)
            yield reply
        finally:
            process.terminate()


def is_up(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


def main() -> None:
    parser = add_clock(arguments(__doc__))
    parser.add_argument("--llama-server", default=shutil.which("llama-server"), help="the program's path")
    parser.add_argument("--stock-rounds", type=int, help="fewer rounds for the slow side")
    options = parser.parse_args()
    path = model_path(options.model)
    chat = load(path, options.threads).chat(wait=True)
    assert isinstance(chat, LocalChat)

    def natmem(turns: list[Turn], member: str) -> Iterator[str]:
        request = Request(turns, REPLY_TOKENS, member=member, tenant=member)
        yield from chat.stream(request)
        if member == "ana":
            usage = request.usage
            print(f"  natmem read {usage.prompt_tokens - usage.cached_tokens} of {usage.prompt_tokens} tokens")

    def turn(role: str, tokens: int, seed: int) -> Turn:
        return Turn(role, filler(chat.count_tokens, tokens, seed))

    stable = [turn("system", 500, 0), turn("user", 100, 1), turn("assistant", 100, 2)]
    while (missing := STABLE_TOKENS - len(chat.prompts.prefix(stable))) > 80:
        size = min(200, missing // 2 - 10)
        stable += [turn("user", size, len(stable)), turn("assistant", size, len(stable) + 1)]
    others = [turn("system", OTHER_MEMBER_TOKENS, 90)]

    with ExitStack() as stack:
        sides = {"natmem": natmem}
        if options.llama_server:
            sides["llama-server"] = stack.enter_context(llama_server(options.llama_server, path, options.threads))
        for side in sides.values():
            first_token_seconds(side([*stable, turn("user", NEW_TOKENS, 99)], "ana"))
        # The stock call keeps only its last prompt, so an earlier turn would gain it nothing.
        sides["stock"] = stock(path, options.threads)
        seconds: dict[str, list[float]] = {name: [] for name in sides}
        for number in range(options.rounds):
            if number == options.stock_rounds:
                del sides["stock"]
            for name, side in sides.items():
                first_token_seconds(side([*others, turn("user", 20, 200 + number)], "ben"))
                pieces = side([*stable, turn("user", NEW_TOKENS, 100 + number)], "ana")
                seconds[name].append(first_token_seconds(pieces, options.clock))
                print(f"  {name} took {seconds[name][-1]:.2f} s")
    for name, target in (("stock", "≤ 0.25"), ("llama-server", "≤ 1.1")):
        if seconds.get(name):
            report(f"First token on {options.model}, against {name}", seconds["natmem"], seconds[name], "s", target)


if __name__ == "__main__":
    main()
