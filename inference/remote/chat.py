"""The chat engine that streams from an OpenAI-compatible server."""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from inference import tools
from inference.catalogue import QWEN_SAMPLING
from inference.engines import ModelError, PromptTooLong, Request, ToolCall, Turn
from inference.remote.call import Call
from inference.remote.replies import read_reply, unfenced
from inference.remote.server import Refused, Server
from inference.remote.text import defuse, estimate_tokens
from inference.thinking import without_thinking
from inference.turns import as_messages, each_text, with_schema_told, without_images
from inference.words import _

# llama-server and vLLM obey the first, Ollama the second. A server that refuses one is asked again with less.
THINKING_OFF: tuple[dict[str, Any], ...] = (
    {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"},
    {"chat_template_kwargs": {"enable_thinking": False}},
    {},
)
TOKENS_AROUND_TURN = 10
# The estimate of a prompt is on the high side, so a reply is never held to less on its word.
LEAST_REPLY_TOKENS = 128


class RemoteChat:
    is_starter = is_local = False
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
        estimate = _estimate(request)
        if self.cuts_silently and estimate >= self.context_tokens:
            raise PromptTooLong(
                _(
                    "This is too long for the model: about %(tokens)s tokens, where %(most)s fit.",
                    tokens=f"{estimate:,}",
                    most=f"{self.context_tokens:,}",
                )
            )
        usage = request.usage
        usage.prompt_tokens, usage.cached_tokens, usage.reply_tokens, usage.cut_off = estimate, 0, 0, False
        if request.stop.is_set():
            return
        # The socket is read by a thread of its own, so that a stop need not wait for a silent server.
        call = Call()
        threading.Thread(target=self._call, args=(request, call), name="model server", daemon=True).start()
        try:
            pieces = tools.without_calls(without_thinking(call.pieces(request.stop)), request)
            yield from pieces if request.schema is None else unfenced(pieces)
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
        """Ask for less and less, until the server accepts. Nothing is asked again once it has begun to answer."""
        refusals: list[ModelError] = []
        for plainer in _ever_plainer(_defused(request)):
            request.usage.saw_images = any(turn.images for turn in plainer.turns)
            try:
                return self._ask(plainer, call)
            except (Refused, PromptTooLong) as refusal:
                if call.is_answered:
                    raise
                refusals.append(refusal)
        raise refusals[-1]

    def _ask(self, request: Request, call: Call) -> None:
        thinking = [{"chat_template_kwargs": {"enable_thinking": True}, "reasoning_effort": request.effort}]
        dialects = [*thinking[: bool(request.effort)], *THINKING_OFF[self._dialect :]]
        for dialect in dialects:
            try:
                self._post(self._body(request) | dialect, request, call)
            except Refused:
                if call.is_answered or dialect is dialects[-1]:
                    raise
            else:
                if dialect in THINKING_OFF:
                    self._dialect = THINKING_OFF.index(dialect)
                return

    def _post(self, body: dict[str, Any], request: Request, call: Call) -> None:
        try:
            with self.server.post("chat/completions", body, call.trace) as response:
                call.is_answered = True
                read_reply(response, self.server, request, call.events.put)
        except PromptTooLong:
            if call.is_answered or self.cuts_silently or "max_tokens" not in body:
                raise
            # vLLM refuses unless the longest reply fits too. Given no limit, it takes what its window has left.
            self._post({name: value for name, value in body.items() if name != "max_tokens"}, request, call)

    def _body(self, request: Request) -> dict[str, Any]:
        turns = request.turns
        if request.schema is not None and self.cuts_silently:
            # Some of Ollama's engines ignore a schema.
            told = with_schema_told(turns, request.schema)
            turns = told if self._spare_tokens(replace(request, turns=told)) > LEAST_REPLY_TOKENS else turns
        spare = self._spare_tokens(replace(request, turns=turns))
        body: dict[str, Any] = {
            "model": self.name,
            "messages": as_messages(turns),
            "max_tokens": min(request.max_tokens, max(spare, LEAST_REPLY_TOKENS)),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = tools.offered(request.tools)
        if request.tools and request.must_call:
            body["tool_choice"] = "required"
        if request.tools and request.one_call:
            body["parallel_tool_calls"] = False
        if "qwen3" in self.name.lower():
            # A server's defaults are for Qwen's thinking mode.
            is_free = request.schema is None and not request.tools and request.temperature != 0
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

    def _spare_tokens(self, request: Request) -> int:
        return self.context_tokens - _estimate(request) - TOKENS_AROUND_TURN * len(request.turns)


def _estimate(request: Request) -> int:
    texts = [turn.text for turn in request.turns]
    return sum(map(estimate_tokens, [*texts, *tools.traffic(request.turns, request.tools)]))


def _defused(request: Request) -> Request:
    def call(each: ToolCall) -> ToolCall:
        arguments = json.dumps(each_text(tools.arguments_of(each), defuse), ensure_ascii=False)
        return ToolCall(defuse(each.id), defuse(each.name), arguments)

    turns = [
        replace(turn, text=defuse(turn.text), calls=[*map(call, turn.calls)], call_id=defuse(turn.call_id))
        for turn in request.turns
    ]
    return replace(request, turns=turns, tools=each_text(list(request.tools), defuse))


def _ever_plainer(request: Request) -> Iterator[Request]:
    """What a server cannot take as a field, the model is told in words."""
    yield request
    if any(turn.images for turn in request.turns):
        yield (request := replace(request, turns=without_images(request.turns)))
    if request.tools or any(turn.calls for turn in request.turns):
        turns = tools.spelled_out(request.turns, request.tools, must_call=request.must_call)
        yield (request := replace(request, turns=turns, tools=()))
    if request.schema is not None:
        yield replace(request, turns=with_schema_told(request.turns, request.schema), schema=None)
