"""The chat engine that streams from an OpenAI-compatible server."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import httpx

from inference.catalogue import QWEN_SAMPLING
from inference.engines import ModelError, PromptTooLong, Request, Turn, Usage
from inference.remote.call import Call
from inference.remote.server import NOT_OPENAI, Refused, Server
from inference.remote.text import defuse, encodable, estimate_tokens
from inference.thinking import without_thinking
from inference.turns import as_messages

# llama-server and vLLM obey the first, Ollama the second. A server that refuses one is asked again with less.
THINKING_OFF: tuple[dict[str, Any], ...] = (
    {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"},
    {"chat_template_kwargs": {"enable_thinking": False}},
    {},
)


class RemoteChat:
    is_starter = False
    reading_speed = None

    def __init__(self, server: Server, name: str, context_tokens: int, *, cuts_silently: bool = False) -> None:
        self.server = server
        self.name = name
        self.context_tokens = context_tokens
        self.cuts_silently = cuts_silently
        self._dialect = 0

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def stream(self, request: Request) -> Iterator[str]:
        estimate = sum(estimate_tokens(turn.text) for turn in request.turns)
        if self.cuts_silently and estimate >= self.context_tokens:
            raise PromptTooLong(
                f"This is too long for the model: about {estimate:,} tokens, where {self.context_tokens:,} fit."
            )
        usage = request.usage
        usage.prompt_tokens, usage.cached_tokens, usage.reply_tokens, usage.cut_off = estimate, 0, 0, False
        if request.stop.is_set():
            return
        # The socket is read by a thread of its own, so that a stop need not wait for a silent server.
        call = Call()
        threading.Thread(target=self._call, args=(request, call), name="model server", daemon=True).start()
        try:
            yield from without_thinking(call.pieces(request.stop))
        finally:
            call.hang_up()

    def prepare(self, turns: Sequence[Turn], tenant: str) -> None:
        """The server keeps its own cache."""

    def drop_states(self) -> None:
        """The protocol has no way to clear the server's cache."""

    def close(self) -> None:
        """No connection outlives its call."""

    def _call(self, request: Request, call: Call) -> None:
        try:
            self._negotiate(request, call)
            call.events.put(None)
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            call.events.put(error)

    def _negotiate(self, request: Request, call: Call) -> None:
        for dialect in range(self._dialect, len(THINKING_OFF)):
            body = self._body(request) | THINKING_OFF[dialect]
            try:
                with self.server.post("chat/completions", body, call.trace) as response:
                    self._dialect = dialect
                    self._read(response, request.usage, call.events.put)
                return
            except Refused:
                if dialect == len(THINKING_OFF) - 1:
                    raise

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.name,
            "messages": as_messages([Turn(turn.role, defuse(turn.text)) for turn in request.turns]),
            "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if "qwen3" in self.name.lower():
            # A server's defaults are for Qwen's thinking mode.
            is_free = request.schema is None and request.temperature != 0
            body["temperature"], body["top_p"] = QWEN_SAMPLING.temperature, QWEN_SAMPLING.top_p
            body["presence_penalty"] = QWEN_SAMPLING.presence_penalty if is_free else 0
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.schema is not None:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": request.schema},
            }
        return body | request.checked_sampling()

    def _read(self, response: httpx.Response, usage: Usage, emit: Callable[[str], None]) -> None:
        has_begun = is_finished = False
        for data in _data_fields(response):
            if data == b"[DONE]":
                return
            chunk, has_begun = json.loads(data), True
            if chunk.get("error") or chunk.get("object") == "error":
                raise self.server.failure(500, data.decode(errors="replace"))
            for choice in chunk.get("choices") or []:
                if text := (choice.get("delta") or {}).get("content"):
                    usage.reply_tokens += 1
                    emit(encodable(text).replace("\0", ""))
                if reason := choice.get("finish_reason"):
                    is_finished, usage.cut_off = reason not in ("abort", "error"), reason == "length"
                    if not is_finished:
                        raise self.server.cut_off()
            if counts := chunk.get("usage"):
                usage.prompt_tokens = counts.get("prompt_tokens") or usage.prompt_tokens
                usage.reply_tokens = counts.get("completion_tokens") or usage.reply_tokens
                usage.cached_tokens = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        if not has_begun and "event-stream" not in response.headers.get("Content-Type", ""):
            raise ModelError(f"{self.server.title} {NOT_OPENAI}.")
        if not is_finished:
            raise self.server.cut_off()


def _data_fields(response: httpx.Response) -> Iterator[bytes]:
    """Splits bytes, because httpx's iter_lines also splits at U+2028, which JSON may hold unescaped."""
    rest = b""
    for block in response.iter_bytes():
        *lines, rest = (rest + block).split(b"\n")
        yield from (line[5:].strip() for line in lines if line.startswith(b"data:") and line[5:].strip())
    if rest.strip() == b"data: [DONE]":
        yield b"[DONE]"
