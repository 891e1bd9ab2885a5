"""Tool calls as text: Qwen3.5's tags, or the JSON of earlier Qwens, which a model without a format is asked for."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from inference.engines import Request, ToolCall, Turn
from inference.turns import with_instruction

Tools = Sequence[dict[str, Any]]

OPEN, CLOSE = "<tool_call>", "</tool_call>"
HOW_TO_CALL = f"""You can call these functions:
%s
To call one, write {OPEN}{{"name": NAME, "arguments": {{...}}}}{CLOSE} and wait for its result."""
_FUNCTION = re.compile(r"\s*<function=([^>\n]+)>(.*)</function>\s*", re.DOTALL)
# Values are not escaped, so one ends only where the next parameter, or the end, follows.
# One that is never closed matches too, in the last group, or the search would start again at each later one.
_PARAMETER = re.compile(r"<parameter=([^<>\n]+)>\n?(.*?)(?:\n?</parameter>\s*(?=<parameter=|\Z)|(\Z))", re.DOTALL)
_PYTHON = {"True": True, "False": False, "None": None}


def offered(tools: Tools) -> list[dict[str, Any]]:
    return [{"type": "function", "function": tool} for tool in tools]


def new_id() -> str:
    # Mistral's templates take only nine letters and digits.
    return uuid.uuid4().hex[:9]


def arguments_of(call: ToolCall) -> dict[str, Any]:
    arguments = _json(call.arguments)
    return arguments if isinstance(arguments, dict) else {}


def traffic(turns: Sequence[Turn], tools: Tools) -> list[str]:
    """About what the tools and their calls add to the turns' text. Qwen's instructions are four times ours."""
    calls = [_written(call) for turn in turns for call in turn.calls]
    return [_listed(offered(tools)), *[HOW_TO_CALL] * 4, *calls] if tools else calls


def in_brief(tools: Tools) -> Tools:
    """With only the first sentence of each description, and none for the parameters."""

    def bare(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: bare(item) for key, item in value.items() if key != "description" or not isinstance(item, str)}
        return value

    return [
        bare(tool) | {"description": re.split(r"\. |\n|。", tool.get("description", "").strip())[0]} for tool in tools
    ]


def spelled_out(turns: Sequence[Turn], tools: Tools, *, must_call: bool = False) -> list[Turn]:
    """The same conversation, for a template or a server that knows no tools."""
    plain = []
    for is_result, run in groupby(turns, lambda turn: turn.role == "tool"):
        if is_result:
            plain.append(Turn("user", "\n".join(f"<tool_response>\n{turn.text}\n</tool_response>" for turn in run)))
        else:
            plain += map(_with_calls_written, run)
    how = HOW_TO_CALL % _listed(tools) + " You must call one now." * must_call
    return with_instruction(plain, how) if tools else plain


def call_schema(tools: Tools) -> dict[str, Any]:
    """Of one call to any of them."""

    def one(tool: dict[str, Any]) -> dict[str, Any]:
        fields = {"name": {"const": tool["name"]}, "arguments": tool.get("parameters") or {"type": "object"}}
        return {"type": "object", "properties": fields, "required": list(fields)}

    # A reference starts from the root, which each tool's parameters no longer are.
    parts = {name: part for tool in tools for name, part in (tool.get("parameters") or {}).get("$defs", {}).items()}
    return {"anyOf": [one(tool) for tool in tools], "$defs": parts}


def without_calls(pieces: Iterable[str], request: Request) -> Iterator[str]:
    """The prose of a reply. Its calls go to `request.calls`, and what only looks like one stays text."""
    if not request.tools:
        yield from pieces
        return
    held = ""
    for piece in pieces:
        held += piece
        if ready := held[: _where_a_call_may_start(held)].rstrip():
            yield ready
            held = held[len(ready) :]
    prose, *blocks = held.split(OPEN)
    for block in blocks:
        body, _, after = block.rpartition(CLOSE) if CLOSE in block else (block, "", "")
        if call := _read(body, request.tools):
            request.calls.append(call)
            prose += after
        elif not request.usage.cut_off:
            prose += OPEN + block
    if prose.strip():
        yield prose


def _where_a_call_may_start(text: str) -> int:
    if OPEN in text:
        return text.index(OPEN)
    last = text.rfind("<")
    return last if last >= 0 and OPEN.startswith(text[last:]) else len(text)


def _read(body: str, tools: Tools) -> ToolCall | None:
    schemas = {tool["name"]: (tool.get("parameters") or {}).get("properties") or {} for tool in tools}
    arguments: object
    if function := _FUNCTION.fullmatch(body):
        name = function[1]
        fields = schemas.get(name, {})
        arguments = {
            match[1]: _typed(match[2], fields.get(match[1]))
            for match in _PARAMETER.finditer(function[2])
            if match[3] is None
        }
    elif isinstance(call := _json(body), dict):
        name, arguments = str(call.get("name")), call.get("arguments", {})
    else:
        return None
    is_call = name in schemas and isinstance(arguments, dict)
    return ToolCall(new_id(), name, json.dumps(arguments, ensure_ascii=False)) if is_call else None


def _typed(text: str, schema: object) -> object:
    kinds = _kinds(schema)
    if "string" in kinds:
        return None if "null" in kinds and text in ("None", "null") else text
    return _PYTHON.get(text.strip(), _json(text, otherwise=text))


def _kinds(schema: object) -> set[str]:
    if not isinstance(schema, dict):
        return set()
    lists = {key: value for key, value in schema.items() if isinstance(value, list)}
    named = set(map(str, lists.get("type", [schema.get("type")])))
    named |= {"string" for each in lists.get("enum", []) if isinstance(each, str)}
    return named.union(*map(_kinds, lists.get("anyOf", []) + lists.get("oneOf", [])))


def _json(text: str, otherwise: object = None) -> object:
    try:
        # NaN is not JSON, and a client could not read it.
        return json.loads(text, strict=False, parse_constant=str)
    except (ValueError, RecursionError):
        return otherwise


def _listed(tools: Tools) -> str:
    return "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools)


def _written(call: ToolCall) -> str:
    return OPEN + json.dumps({"name": call.name, "arguments": arguments_of(call)}, ensure_ascii=False) + CLOSE


def _with_calls_written(turn: Turn) -> Turn:
    return replace(turn, text="\n".join(filter(None, [turn.text, *map(_written, turn.calls)])), calls=())
