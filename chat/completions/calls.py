"""A call in OpenAI's format, and what natmem refuses of it."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from chat.messages import Said
from inference.engines import SAMPLING_RANGES

# With the values that ask for nothing, which clients send as a matter of course.
UNSUPPORTED: dict[str, list[object]] = {
    "tools": [[]],
    "functions": [[]],
    "tool_choice": ["none", "auto"],
    "function_call": ["none", "auto"],
    "n": [1],
    "logprobs": [False],
    "top_logprobs": [0],
    "logit_bias": [{}],
    "response_format": [{"type": "text"}],
    "modalities": [["text"]],
    "reasoning_effort": ["none", "minimal"],
    "audio": [],
    "prediction": [],
    "web_search_options": [],
}
# Each fault in a list costs a kilobyte or two, and only the first is reported.
STOP_AT_A_FAULT = Field(fail_fast=True)


class CallError(Exception):
    def __init__(self, message: str, *, status: int = 400, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.param, self.code = status, param, code

    @property
    def body(self) -> dict[str, object]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}


class Part(BaseModel):
    type: str
    text: str = ""


class CallMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | Annotated[list[Part], STOP_AT_A_FAULT] | None = None
    name: str | None = None
    tool_calls: list[object] | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool = False


class Call(BaseModel):
    model: str
    messages: list[CallMessage] = Field(min_length=1, max_length=20_000, fail_fast=True)
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    store: bool = True
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stop: str | Annotated[list[str], STOP_AT_A_FAULT] = []
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1, le=10**6)
    min_p: float | None = Field(None, ge=0, le=1)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)

    @property
    def instructions(self) -> str:
        return "\n\n".join(each.text for each in self.messages if each.role in ("system", "developer"))

    @property
    def talk(self) -> list[Said]:
        spoken = [each for each in self.messages if each.role in ("user", "assistant") and each.text.strip()]
        return [Said(each.role, each.text, each.name or "") for each in spoken]

    @property
    def longest_reply(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens

    @property
    def stops(self) -> list[str]:
        return [each for each in ([self.stop] if isinstance(self.stop, str) else self.stop) if each]

    @property
    def sampling(self) -> dict[str, float]:
        return self.model_dump(include=set(SAMPLING_RANGES), exclude_none=True)


def read(body: bytes) -> Call:
    fields = _fields(body)
    for name, harmless in UNSUPPORTED.items():
        if name in fields and fields[name] not in harmless:
            raise _unsupported(f"`{name}`", name)
    try:
        call = Call.model_validate(fields)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        param = ".".join(map(str, fault["loc"]))
        raise CallError(f"{param}: {fault['msg']}.", param=param) from None
    for message in call.messages:
        if message.role in ("tool", "function") or message.tool_calls:
            raise _unsupported("tool calls or messages of role `tool`", "messages")
        for part in message.content if isinstance(message.content, list) else []:
            if part.type != "text":
                raise _unsupported(f"content of type `{part.type}`", "messages")
    last = next((each for each in reversed(call.messages) if each.role in ("user", "assistant")), None)
    if last is None or last.role != "user" or not last.text.strip():
        raise CallError("The last message must be the user's, and not empty.", param="messages")
    return call


def _fields(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise CallError("The body must be a JSON object.")
    return {name: value for name, value in fields.items() if value is not None}


def _unsupported(what: str, param: str) -> CallError:
    return CallError(f"natmem does not support {what}.", param=param, code="unsupported_parameter")
