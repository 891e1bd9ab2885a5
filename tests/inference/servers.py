"""Local HTTP servers that stand in for a model hub and a model server, and misbehave on request."""

import json
import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            self.server.answer(self)

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, content, status=200):
        self.begin(status, {"Content-Type": "application/json"})
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *args):
        pass


class LocalServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        # Clear it to make the server stall half-way.
        self.flowing = threading.Event()
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *args):
        self.stop()

    def stop(self):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class FileServer(LocalServer):
    def __init__(self):
        super().__init__()
        self.files = {}
        self.redirects = {}
        self.statuses = []
        self.refusal_headers = {}
        self.breaks_after = None
        self.honours_ranges = True

    def answer(self, call):
        self.requests.append((call.path, call.headers["Range"]))
        if self.statuses:
            return call.begin(self.statuses.pop(0), self.refusal_headers)
        if call.path in self.redirects:
            return call.begin(302, {"Location": self.redirects[call.path]})
        if call.path not in self.files:
            return call.begin(404, {})
        content = self.files[call.path]
        start = int(call.headers["Range"][6:-1]) if call.headers["Range"] and self.honours_ranges else 0
        if start >= len(content):
            return call.begin(416, {})
        call.begin(206 if start else 200, {"Content-Length": len(content) - start})
        body = content[start:][: self.breaks_after]
        call.wfile.write(body[: len(body) // 2])
        self.flowing.wait()
        return call.wfile.write(body[len(body) // 2 :])


class SocksHandler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.requests.append(read(read(1)[0]).decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4)))
        with socket.create_connection(("127.0.0.1", int.from_bytes(read(2)))) as far, suppress(ConnectionError):
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class SocksProxy(LocalServer):
    """Notes the host that is asked for, and connects to that port on this machine."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = SocksHandler


def delta(text=None, finish=None, **more):
    return {"choices": [{"index": 0, "delta": {"content": text, **more}, "finish_reason": finish}]}


class ModelServer(LocalServer):
    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.models = [{"id": "scripted"}]
        self.chunks = [delta("Hello"), delta(" there"), delta(finish="stop"), "[DONE]"]
        # Given a request's body, returns a status and a message with which to refuse it, or None.
        self.refuses = lambda body: None
        self.is_up = True
        self.is_silent = False
        self.hung_up = threading.Event()
        self.dimensions = 3
        # What Ollama would list at /api/ps.
        self.loaded = None

    def answer(self, call):
        if not self.is_up:
            return call.send_json({"error": {"message": "Loading model"}}, 503)
        if call.path == "/v1/models":
            return call.send_json({"data": self.models}) if self.models else call.begin(404, {})
        if call.path == "/api/ps":
            return call.begin(404, {}) if self.loaded is None else call.send_json({"models": self.loaded})
        self.requests.append(call)
        if refusal := self.refuses(call.body):
            return call.send_json({"error": {"message": refusal[1]}}, refusal[0])
        if self.is_silent:
            call.rfile.read(1)
            return self.hung_up.set()
        if call.path == "/v1/rerank":
            scores = [
                {"index": at, "relevance_score": text.count("a")} for at, text in enumerate(call.body["documents"])
            ]
            return call.send_json({"results": sorted(scores, key=lambda each: -each["relevance_score"])})
        return self._embed(call) if call.path == "/v1/embeddings" else self._chat(call)

    def _embed(self, call):
        """A vector counts the letters a, b and c. The order is reversed, as the protocol allows."""
        vectors = [[text.count(letter) for letter in "abcd"[: self.dimensions]] for text in call.body["input"]]
        call.send_json({"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)][::-1]})

    def _chat(self, call):
        call.begin(200, {"Content-Type": "text/event-stream"})
        call.wfile.write(b": keep-alive\r\n\r\n")
        for chunk in self.chunks:
            data = chunk if isinstance(chunk, str) else json.dumps(chunk, ensure_ascii=False)
            call.wfile.write(f"data: {data}\r\n\r\n".encode())
            self.flowing.wait()
