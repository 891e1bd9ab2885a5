"""A call in OpenAI's format, and what natmem refuses of it."""

import json
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, JsonValue, ValidationError
from pydantic_core import from_json

from inference.engines import SAMPLING_RANGES, ToolCall

Shape = TypeVar("Shape", bound=BaseModel)
Schema = dict[str, JsonValue]

# With the values that ask for nothing, which clients send as a matter of course.
UNSUPPORTED: dict[str, list[object]] = {
    "functions": [[]],
    "function_call": ["none", "auto"],
    "n": [1],
    "logprobs": [False],
    "top_logprobs": [0],
    "logit_bias": [{}],
    "modalities": [["text"]],
    "audio": [],
    "prediction": [],
    "web_search_options": [],
}
# Each fault in a list costs a kilobyte or two, and only the first is reported.
STOP_AT_A_FAULT = Field(fail_fast=True)
UNREADABLE = "[Something was attached here that you cannot open.]"


class CallError(Exception):
    def __init__(self, message: str, *, status: int = 400, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.param, self.code = status, param, code

    @property
    def body(self) -> dict[str, object]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}


class Image(BaseModel):
    url: str


class Part(BaseModel):
    type: str
    text: str = ""
    image_url: Image | str = ""

    @property
    def image(self) -> str:
        """Only one that is sent whole. A model server would fetch any address that it was given."""
        url = self.image_url if isinstance(self.image_url, str) else self.image_url.url
        return url if url.startswith("data:image/") and url.isascii() else ""


class Called(BaseModel):
    name: str
    arguments: str | Schema = ""

    @property
    def json_arguments(self) -> str:
        """A history may hold a call that a model got wrong, and servers refuse that."""
        try:
            arguments = from_json(self.arguments) if isinstance(self.arguments, str) else self.arguments
        except (ValueError, TypeError):
            arguments = {}
        return json.dumps(arguments, ensure_ascii=False)


class MadeCall(BaseModel):
    id: str = ""
    function: Called


class CallMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | Annotated[list[Part], STOP_AT_A_FAULT] | None = None
    name: str | None = None
    tool_calls: Annotated[list[MadeCall], STOP_AT_A_FAULT] | None = None
    tool_call_id: str | None = None

    @property
    def is_system(self) -> bool:
        return self.role in ("system", "developer")

    @property
    def is_result(self) -> bool:
        return self.role in ("tool", "function")

    @property
    def parts(self) -> list[Part]:
        return (
            self.content
            if isinstance(self.content, list)
            else [Part.model_construct(type="text", text=self.content or "")]
        )

    @property
    def typed(self) -> list[str]:
        return [part.text for part in self.parts if part.type == "text"]

    @property
    def images(self) -> list[str]:
        return [part.image for part in self.parts if part.image and self.role == "user"]

    @property
    def text(self) -> str:
        others = sum(part.type != "text" for part in self.parts) - len(self.images)
        return "\n".join([UNREADABLE] * bool(others) + self.typed)

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(each.id, each.function.name, each.function.json_arguments) for each in self.tool_calls or []]


class Function(BaseModel):
    name: str = Field(pattern=r"^[\w.:/-]{1,200}$")
    description: str | None = None
    parameters: Schema | None = None


class Tool(BaseModel):
    type: Literal["function"] = "function"
    function: Function


class NamedSchema(BaseModel):
    shape: Schema = Field({"type": "object"}, alias="schema")


class Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: NamedSchema = NamedSchema.model_validate({})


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
    tools: list[Tool] = Field([], max_length=1000, fail_fast=True)
    tool_choice: Literal["none", "auto", "required"] | Tool = "auto"
    parallel_tool_calls: bool = True
    response_format: Format = Format()
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] = "none"

    @property
    def functions(self) -> list[dict[str, Any]]:
        """Those that may be called this time."""
        chosen = self.tool_choice.function.name if isinstance(self.tool_choice, Tool) else None
        offered = [tool.function for tool in self.tools if self.tool_choice != "none"]
        return [each.model_dump(exclude_none=True) for each in offered if chosen in (None, each.name)]

    @property
    def must_call(self) -> bool:
        return self.tool_choice not in ("none", "auto")

    @property
    def reply_schema(self) -> dict[str, Any] | None:
        return None if self.response_format.type == "text" else self.response_format.json_schema.shape

    @property
    def effort(self) -> str:
        return "" if self.reasoning_effort in ("none", "minimal") else self.reasoning_effort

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
    fields = fields_of(body)
    for name, harmless in UNSUPPORTED.items():
        if name in fields and fields[name] not in harmless:
            raise _unsupported(f"`{name}`", name)
    call = validated(Call, fields)
    if call.must_call and not call.functions:
        raise CallError("`tool_choice` asks for a tool that is not among `tools`.", param="tool_choice")
    for parameters in (tool.function.parameters or {} for tool in call.tools):
        if not all(isinstance(parameters.get(key, {}), dict) for key in ("properties", "$defs")):
            raise CallError("A tool's `properties` and `$defs` must be objects.", param="tools")
    if not any(each.text.strip() or each.images for each in call.messages):
        raise CallError("Every message is empty.", param="messages")
    return call


def validated(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        param = ".".join(map(str, fault["loc"][:8]))
        raise CallError(f"{param}: {fault['msg']}.", param=param) from None


def fields_of(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise CallError("The body must be a JSON object.")
    return {name: value for name, value in fields.items() if value is not None}


def _unsupported(what: str, param: str) -> CallError:
    return CallError(f"natmem does not support {what}.", param=param, code="unsupported_parameter")
