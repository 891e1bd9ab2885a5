"""One call to the model: a template in, a checked value out, and a count of what it cost."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from inference.engines import ChatEngine, ModelError, Request, Role, Turn

Shape = TypeVar("Shape", bound=BaseModel)
# A greedy call that failed would fail again in the same way.
TEMPERATURES = (0.0, 0.5)
_ROLES: tuple[Role, ...] = ("system", "user", "assistant", "user")

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "stages"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# As a JSON string, a message cannot pass for the next line of the prompt.
_TEMPLATES.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
# In quotation marks, a weak model takes the speaker's name for what was said.
_TEMPLATES.filters["name"] = lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace(":", " ")
_UNSTORABLE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\u0000|\\ud[89a-f]..|[\x00\ud800-\udfff])", re.IGNORECASE)


class BadOutput(ModelError):
    """The model's answer could not be read. That is a failure, and never "nothing to remember"."""


@dataclass
class Model:
    engine: ChatEngine
    member: str = ""
    tenant: str = ""
    # Calls and tokens by stage, and what became of the proposals.
    tally: Counter[str] = field(default_factory=Counter)
    # Whether its reading may replace a fact, without the member being asked.
    is_trusted: bool = False
    # It raises if the material must no longer be read.
    before_call: Callable[[], None] = lambda: None

    def ask(self, stage: str, shape: type[Shape], max_tokens: int, *, most: int = 0, **context: object) -> Shape:
        """`most` bounds the answer's outer lists more tightly than its shape does."""
        # The instructions, perhaps an example and its answer, and the material.
        parts = [part.strip() for part in _TEMPLATES.get_template(f"{stage}.jinja").render(context).split("\n---\n")]
        turns = [Turn(role, part) for role, part in zip(_ROLES, parts, strict=False)]
        room = self.engine.context_tokens - self.engine.count_tokens("".join(parts)) - 64
        for attempt, temperature in enumerate(TEMPERATURES, 1):
            self.before_call()
            limit = max(64, min(max_tokens * attempt, room))
            request = Request(
                turns, limit, schema(shape, most), temperature, background=True, member=self.member, tenant=self.tenant
            )
            output = _until_it_loops(self.engine, request, shape)
            self.tally[f"{stage}.calls"] += 1
            self.tally[f"{stage}.prompt_tokens"] += request.usage.prompt_tokens
            self.tally[f"{stage}.reply_tokens"] += request.usage.reply_tokens
            if answer := parse(output, shape):
                return answer
            self.tally[f"{stage}.unreadable"] += 1
        raise BadOutput(f"The model's answer at the {stage} stage could not be read.")


def _until_it_loops(engine: ChatEngine, request: Request, shape: type[BaseModel]) -> str:
    """A weak model that has no more to say starts its list again, and would go on for minutes."""
    output = ""
    for piece in engine.stream(request):
        if request.stop.is_set():
            continue
        output += piece
        before, _, item = output.rpartition("{")
        if (
            "}" in piece
            and len(item) > 80
            and item.partition("}")[0] in before
            and parse(closed := before.rstrip(", \n") + "]}", shape)
        ):
            output = closed
            request.stop.set()
    return output


def parse(output: str, shape: type[Shape]) -> Shape | None:
    """The last whole JSON object after any thinking, if it has the shape. A draft never stands in for a cut-off one."""
    output = output.rpartition("</think>")[2].partition("<think>")[0]
    output = _UNSTORABLE.sub(lambda match: "" if match[1] else match[0], output)
    last, position = None, 0
    while opening := re.compile(r'\{\s*"').search(output, position):
        try:
            last, position = json.JSONDecoder(strict=False).raw_decode(output, opening.start())
        except (ValueError, RecursionError):
            last, position = None, opening.end()
    try:
        return shape.model_validate(last)
    except ValidationError:
        return None


def schema(shape: type[BaseModel], most: int = 0) -> dict[str, Any]:
    """A schema without references, which not every server follows."""
    whole = shape.model_json_schema()
    parts = whole.pop("$defs", {})

    def inlined(node: dict[str, Any]) -> dict[str, Any]:
        node = dict(parts[node["$ref"].rpartition("/")[2]] if "$ref" in node else node)
        if "items" in node:
            node["items"] = inlined(node["items"])
        if "properties" in node:
            fields = {name: inlined(part) for name, part in node["properties"].items()}
            node |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return {key: value for key, value in node.items() if key not in ("title", "description", "default")}

    whole = inlined(whole)
    for part in whole["properties"].values():
        if most and "maxItems" in part:
            part["maxItems"] = min(most, part["maxItems"])
    return whole
