"""Time to the first token while the model does background work and the embedder has a backlog, against idle."""

import threading
import time
from collections import deque

from benchmarks.model_bench import arguments, filler, first_token_seconds, load, model_path, report
from inference.engines import Request, Turn


def main() -> None:
    options = arguments(__doc__).parse_args()
    models = load(model_path(options.model), options.threads)
    chat, embedder = models.chat(wait=True), models.embedder(wait=True)
    system = Turn("system", filler(chat.count_tokens, 2500, 0))
    transcript = Turn("user", filler(chat.count_tokens, 1500, 1))
    backlog = [filler(chat.count_tokens, 40, seed) for seed in range(32)]

    def reply(seed: int) -> float:
        question = Turn("user", filler(chat.count_tokens, 400, seed))
        started = time.perf_counter()
        embedder.embed(["What did my sister buy at the market?"], queries=True)
        embedding = time.perf_counter() - started
        return embedding + first_token_seconds(chat.stream(Request([system, question], 4, tenant="ana")))

    def distill(stop: threading.Event) -> None:
        while not stop.is_set():
            deque(chat.stream(Request([transcript], 200, background=True, stop=stop)), maxlen=0)

    def index(stop: threading.Event) -> None:
        while not stop.is_set():
            embedder.embed(backlog)

    reply(99)
    idle, busy = [], []
    for number in range(options.rounds):
        idle.append(reply(100 + number))
        stop = threading.Event()
        workers = [threading.Thread(target=work, args=(stop,)) for work in (distill, index)]
        for worker in workers:
            worker.start()
        time.sleep(1 + number / 3)
        busy.append(reply(200 + number))
        stop.set()
        for worker in workers:
            worker.join()
    report(f"First token on {options.model}, busy against idle", busy, idle, "s", "≤ 1.3")


if __name__ == "__main__":
    main()
