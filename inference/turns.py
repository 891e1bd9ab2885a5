"""Turns as the messages that chat templates and model servers expect."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from inference.engines import ToolCall, Turn

Message = dict[str, Any]

UNSEEN_IMAGE = "[An image was attached here, which you cannot see.]"


def as_messages(
    turns: Sequence[Turn], arguments: Callable[[ToolCall], object] = lambda call: call.arguments
) -> list[Message]:
    """Qwen's template allows one system message, first, and needs a user message."""
    system = "\n\n".join(turn.text for turn in turns if turn.role == "system")
    talk = [_message(turn, arguments) for turn in turns if turn.role != "system"]
    if not any(turn.role == "user" for turn in turns):
        talk.append({"role": "user", "content": ""})
    return [{"role": "system", "content": system}, *talk] if system else talk


def _message(turn: Turn, arguments: Callable[[ToolCall], object]) -> Message:
    message: Message = {"role": turn.role, "content": turn.text}
    if turn.images:
        images = [{"type": "image_url", "image_url": {"url": url}} for url in turn.images]
        message["content"] = [*images, {"type": "text", "text": turn.text}]
    if turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments(call)}}
            for call in turn.calls
        ]
    if turn.role == "tool":
        message["tool_call_id"] = turn.call_id
    return message


def without_images(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(turn, text=f"{UNSEEN_IMAGE}\n{turn.text}", images=()) if turn.images else turn for turn in turns]


def with_schema_told(turns: Sequence[Turn], schema: dict[str, Any]) -> Sequence[Turn]:
    """A grammar only forbids. The model must still be told what is wanted, and some servers apply none."""
    note = f"Reply with only JSON that fits this schema: {json.dumps(schema, ensure_ascii=False)}"
    return turns if any(note in turn.text for turn in turns) else with_instruction(turns, note)


def with_instruction(turns: Sequence[Turn], note: str) -> list[Turn]:
    if turns and turns[0].role == "system":
        return [Turn("system", f"{turns[0].text}\n\n{note}"), *turns[1:]]
    return [Turn("system", note), *turns]


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """JSON with every string in it changed, keys too."""
    if isinstance(value, dict):
        return {change(key): each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def alternating(messages: Sequence[Message]) -> list[Message]:
    """For templates that know no system role, or insist that user and assistant take turns."""
    merged = [{"role": "user", "content": ""}]
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        if role != merged[-1]["role"]:
            merged.append({"role": role, "content": ""})
        merged[-1]["content"] = "\n\n".join(filter(None, (merged[-1]["content"], message["content"])))
    return merged
