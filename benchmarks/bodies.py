"""What a large request costs the server in memory, and another member in waiting.

Each request is sent whole, whatever the server answers meanwhile. Run it with `python -m benchmarks.bodies`.
"""

import itertools
import json
import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from accounts import tokens
from benchmarks.household import await_rest, new_member
from operations import database
from tests.site.services import Natmem
from tests.support.server import eventually, plain_http

MB = 10**6
JSON, FORM = "application/json", "multipart/form-data; boundary=edge"


def filler(megabytes: int) -> Iterator[bytes]:
    return itertools.repeat(b"Ada: hello there, B\n" * (MB // 20), megabytes)


def upload(megabytes: int) -> list[bytes]:
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="talk.txt"\r\n\r\n'
    # An import then waits for more files, so that reading them is not counted.
    more = b'--edge\r\nContent-Disposition: form-data; name="more"\r\n\r\ntrue\r\n'
    return [more, head, *filler(megabytes), b"\r\n--edge--\r\n"]


def as_json(**fields: object) -> list[bytes]:
    return [json.dumps(fields).encode()]


def post(port: int, path: str, token: str, kind: str, pieces: Iterable[bytes]) -> str:
    """Pieces in a list go with their length declared, and others in chunks."""
    if isinstance(pieces, list):
        length = f"Content-Length: {sum(map(len, pieces))}"
    else:
        length = "Transfer-Encoding: chunked"
        pieces = (b"%x\r\n%b\r\n" % (len(each), each) for each in itertools.chain(pieces, [b""]))
    head = [f"POST {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {token}", f"Content-Type: {kind}"]
    with socket.create_connection(("127.0.0.1", port)) as link:
        with suppress(ConnectionError):
            link.sendall("\r\n".join([*head, length, "", ""]).encode())
            for piece in pieces:
                link.sendall(piece)
        return link.recv(12)[-3:].decode()


def measure(server: Natmem, watcher: str, *request: object) -> str:
    process, done, sizes, waits = server.child, threading.Event(), [], []

    def watch_memory() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    def ask_status() -> None:
        while not (waits and done.wait(0.05)):
            answer = plain_http.get(f"{server.url}/api/v1/status", headers={"Authorization": f"Bearer {watcher}"})
            waits.append(answer.raise_for_status().elapsed.total_seconds())

    await_rest(process)
    before = process.memory_info().rss
    threads = [threading.Thread(target=each) for each in (watch_memory, ask_status)]
    for thread in threads:
        thread.start()
    status = post(server.port, *request)
    time.sleep(0.3)
    done.set()
    for thread in threads:
        thread.join()
    return f"{status}, memory {(max(sizes) - before) / MB:+.0f} MB, longest wait {max(waits):.2f} s"


def main() -> None:
    with database.opened(), Natmem("serve") as server:
        ada, ben = (tokens.add(new_member(), "benchmark") for _ in range(2))
        eventually(lambda: server.answers("/healthz"), seconds=600)
        parts = [{"role": "user", "content": [1] * 290_000}]
        requests = {
            "A small upload, to warm up": ("/api/v1/imports", ada, FORM, upload(3)),
            "No token, a 100 MB upload": ("/api/v1/documents", "", FORM, upload(100)),
            "No token, 1,000 MB of JSON in chunks": ("/api/v1/memories", "", JSON, filler(1000)),
            "JSON of ten times the limit": ("/api/v1/memories", ada, JSON, list(filler(336))),
            "The same in chunks": ("/api/v1/memories", ada, JSON, filler(336)),
            "A document of ten times the limit": ("/api/v1/documents", ada, FORM, upload(500)),
            "Such a document in chunks": ("/api/v1/documents", ada, FORM, iter(upload(500))),
            "An import of 30 MB": ("/api/v1/imports", ada, FORM, upload(30)),
            "An import of 1,000 MB": ("/api/v1/imports", ada, FORM, upload(1000)),
            "200,000 bad ids": ("/api/v1/memories/forget", ada, JSON, as_json(ids=["x"] * 200_000)),
            "20,000 bad messages": ("/api/v1/conversations", ada, JSON, as_json(messages=[{}] * 20_000)),
            "290,000 bad parts": ("/v1/chat/completions", ada, JSON, as_json(model="natmem", messages=parts)),
            "7 million JSON values": ("/api/v1/memories", ada, JSON, as_json(text=[[]] * 7_000_000)),
        }
        for name, request in requests.items():
            print(f"{name}: {measure(server, ben, *request)}", flush=True)


if __name__ == "__main__":
    main()
