"""Turns as the messages that chat templates expect."""

from collections.abc import Sequence

from inference.engines import Turn

Message = dict[str, str]


def as_messages(turns: Sequence[Turn]) -> list[Message]:
    """Qwen's template allows one system message, first, and needs a user message."""
    system = "\n\n".join(turn.text for turn in turns if turn.role == "system")
    talk = [{"role": turn.role, "content": turn.text} for turn in turns if turn.role != "system"]
    if not any(turn.role == "user" for turn in turns):
        talk.append({"role": "user", "content": ""})
    return [{"role": "system", "content": system}, *talk] if system else talk


def alternating(messages: Sequence[Message]) -> list[Message]:
    """For templates that know no system role, or insist that user and assistant take turns."""
    merged = [{"role": "user", "content": ""}]
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        if role != merged[-1]["role"]:
            merged.append({"role": role, "content": ""})
        merged[-1]["content"] = "\n\n".join(filter(None, (merged[-1]["content"], message["content"])))
    return merged
