"""A chat model that says what a test tells it to, in process or as an OpenAI-compatible server."""

import json
import re
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from inference.choices import Plan
from inference.engines import ModelError, Request, ToolCall, Turn
from inference.status import ModelStatus


class ScriptedChat:
    """`answer` is a text, an exception, or a function from the request to one of those or to a stream of pieces."""

    name = "scripted"
    context_tokens = 8192
    is_starter = is_local = False

    def __init__(self):
        self.answer = "Noted."
        self.requests = []
        self.drops = 0

    @property
    def last_prompt(self):
        """Of the last reply, leaving background calls aside."""
        return "\n".join(turn.text for turn in self.replies[-1].turns)

    @property
    def replies(self):
        return [request for request in self.requests if not request.background]

    def count_tokens(self, text):
        return len(text.encode()) // 4 + 1

    def stream(self, request):
        self.requests.append(request)
        answer = self.answer(request) if callable(self.answer) else self.answer
        if isinstance(answer, Exception):
            raise answer
        request.usage.prompt_tokens = sum(self.count_tokens(turn.text) for turn in request.turns)
        for piece in re.findall(r"\s*\S+\s*", answer) if isinstance(answer, str) else answer:
            if request.stop.is_set():
                return
            request.usage.reply_tokens += 1
            yield piece

    def prepare(self, turns, tenant):
        pass

    def drop_states(self):
        self.drops += 1


class RememberingEmbedder:
    """The real embedder, which is given no text twice: many tests store the same talk."""

    def __init__(self, real):
        self.real, self.known = real, {}

    def __getattr__(self, name):
        return getattr(self.real, name)

    def embed(self, texts, *, queries=False):
        known = self.known.setdefault(queries, {})
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self.real.embed(new, queries=queries), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.dimensions)


class UnhurriedReranker:
    """The real reranker, which reads as much on a busy machine as on an idle one, and no pair twice."""

    tokens_a_second = float("inf")

    def __init__(self, real):
        self.real, self.name, self.is_tuned, self.known = real, real.name, real.is_tuned, {}
        self.of_changes = real.of_changes and UnhurriedReranker(real.of_changes)

    def score(self, question, texts):
        known = self.known.setdefault(question, {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self.real.score(question, new), strict=True))
        return np.array([known[text] for text in texts], np.float32)


remembering, unhurried = cache(RememberingEmbedder), cache(UnhurriedReranker)


class ScriptedModels:
    """Stands in for inference.models.Models, with a scripted chat model and the real embedder."""

    def __init__(self, real, chat):
        self.real, self.engine = real, chat

    def __getattr__(self, name):
        return getattr(self.real, name)

    def chat(self, *, wait=False):
        return self.engine

    def embedder(self, *, wait=False):
        return remembering(self.real.embedder(wait=True))

    def reranker(self, *, wait=False):
        return unhurried(self.real.reranker(wait=True))

    def plan(self):
        return Plan()

    def status(self):
        return ModelStatus(ready=True, chat_name="scripted", on_starter=False, progress=[], problems=[])

    def drop_states(self):
        self.engine.drop_states()


class ScriptedServer(ThreadingHTTPServer):
    """Serves `self.chat` to a natmem in another process."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.chat = ScriptedChat()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


def slowly(text, seconds=0.05):
    for piece in re.findall(r"\S+\s*", text):
        time.sleep(seconds)
        yield piece


def _calls(message):
    return [ToolCall(each["id"], **each["function"]) for each in message.get("tool_calls", [])]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._json(*((200, {"data": [{"id": "scripted"}]}) if self.path == "/v1/models" else (404, {})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._json(404, {})
        turns = [
            Turn(each["role"], each["content"], _calls(each), each.get("tool_call_id", "")) for each in body["messages"]
        ]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        request = Request(turns, 1000, schema, background=bool(schema))
        pieces = self.server.chat.stream(request)
        try:
            first = next(pieces, "")
        except ModelError as error:
            return self._json(500, {"error": {"message": str(error)}})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with suppress(ModelError, OSError):
            self._event(first)
            for piece in pieces:
                self._event(piece)
            for at, call in enumerate(request.calls):
                function = {"name": call.name, "arguments": call.arguments}
                self._event("", tool_calls=[{"index": at, "id": call.id, "function": function}])
            self._event("", "stop")
            self.wfile.write(b"data: [DONE]\n\n")
        return None

    def _event(self, piece, finish=None, **more):
        choice = {"index": 0, "delta": {"content": piece, **more}, "finish_reason": finish}
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def _json(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass
