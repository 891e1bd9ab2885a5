"""Ways for tests to call a chat engine."""

import threading
import time
from concurrent.futures import Future

from inference.engines import Request, Turn


def ask(text, max_tokens=4, **options):
    return Request([Turn("user", text)] if isinstance(text, str) else text, max_tokens, **{"temperature": 0} | options)


def answer(chat, request):
    return "".join(chat.stream(request))


def in_thread(function, *args):
    future = Future()

    def run():
        try:
            future.set_result(function(*args))
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def enqueue(chat, request):
    """Returns once the request is waiting for a model that is busy."""
    line = chat.scheduler._line
    future = in_thread(answer, chat, request)
    until(lambda: future.done() or any(task.usage is request.usage for task in line.tasks))
    return future


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)
