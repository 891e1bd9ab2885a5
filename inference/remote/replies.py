"""Reads a model server's stream of events."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import httpx

from inference import tools
from inference.engines import Request, ToolCall
from inference.remote.server import Server
from inference.remote.text import encodable

_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


def read_reply(response: httpx.Response, server: Server, request: Request, emit: Callable[[str], None]) -> None:
    usage, thought, has_spoken = request.usage, "", False
    calls: list[tuple[object, ToolCall]] = []
    for delta in _deltas(response, server, request):
        thought += delta.get("reasoning_content") or delta.get("reasoning") or ""
        if text := delta.get("content"):
            usage.reply_tokens += 1
            has_spoken |= bool(text.strip())
            emit(_storable(text))
        for part in delta.get("tool_calls") or []:
            _add_part(part, calls)
    if usage.cut_off and calls and not tools.arguments_of(calls[-1][1]):
        del calls[-1]
    request.calls.extend(replace(call, arguments=call.arguments or "{}") for _, call in calls)
    # LM Studio holds a thinking model to the schema from its first token, and then files the JSON as thought.
    if request.schema is not None and not (has_spoken or calls) and thought.lstrip().startswith(("{", "[")):
        emit(_storable(thought))


def unfenced(pieces: Iterable[str]) -> Iterator[str]:
    """JSON from a model that no grammar held, and that may have put it in a code block."""
    pieces = iter(pieces)
    first = next(pieces, "")
    if first.startswith(("{", "[")):
        yield first
        yield from pieces
    elif text := first + "".join(pieces):
        blocks = _FENCED.findall(text)
        yield blocks[0].strip() if len(blocks) == 1 and text.count("```") == 2 else text


def _add_part(part: dict[str, Any], calls: list[tuple[object, ToolCall]]) -> None:
    """A call comes in parts that share an index. Some servers send whole calls, all with one index or none."""
    function, index = part.get("function") or {}, part.get("index")
    at = next((at for at in reversed(range(len(calls))) if calls[at][0] == index), None)
    if at is None or (function.get("name") and part.get("id") != calls[at][1].id and calls[at][1].name):
        calls.append((index, ToolCall(part.get("id") or tools.new_id(), "", "")))
        at = -1
    call, more = calls[at][1], function.get("arguments") or ""
    more = more if isinstance(more, str) else json.dumps(more)
    calls[at] = index, ToolCall(call.id, function.get("name") or call.name, call.arguments + _storable(more))


def _storable(text: str) -> str:
    return encodable(text).replace("\0", "")


def _deltas(response: httpx.Response, server: Server, request: Request) -> Iterator[dict[str, Any]]:
    usage, has_begun, is_finished = request.usage, False, False
    for data in _data_fields(response):
        if data == b"[DONE]":
            return
        chunk, has_begun = json.loads(data), True
        if chunk.get("error") or chunk.get("object") == "error":
            raise server.failure(500, data.decode(errors="replace"))
        for choice in chunk.get("choices") or []:
            yield choice.get("delta") or {}
            if reason := choice.get("finish_reason"):
                is_finished, usage.cut_off = reason not in ("abort", "error"), reason == "length"
                if not is_finished:
                    raise server.cut_off()
        if counts := chunk.get("usage"):
            usage.prompt_tokens = counts.get("prompt_tokens") or usage.prompt_tokens
            usage.reply_tokens = counts.get("completion_tokens") or usage.reply_tokens
            usage.cached_tokens = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    if not has_begun and "event-stream" not in response.headers.get("Content-Type", ""):
        raise server.not_openai()
    if not is_finished:
        raise server.cut_off()


def _data_fields(response: httpx.Response) -> Iterator[bytes]:
    """Splits bytes, because httpx's iter_lines also splits at U+2028, which JSON may hold unescaped."""
    rest = b""
    for block in response.iter_bytes():
        *lines, rest = (rest + block).split(b"\n")
        yield from (line[5:].strip() for line in lines if line.startswith(b"data:") and line[5:].strip())
    if rest.strip() == b"data: [DONE]":
        yield b"[DONE]"
