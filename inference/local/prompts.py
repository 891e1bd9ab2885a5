"""Turns to tokens, by the model's own template, so that only the template can write control tokens.

Wherever a turn's text spells a special token, a break is put inside the spelling. The rendered prompt is tokenised
between the breaks, so the model reads the same characters as ordinary text, and no template can act on them either.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NoReturn

import llama_cpp
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from inference import tools as calling
from inference.engines import ModelError, Turn
from inference.local.weights import Weights
from inference.thinking import CLOSE, OPEN
from inference.turns import Message, alternating, as_messages, each_text, without_images
from inference.words import _

# Noncharacters, which Unicode sets aside for a program's inner use.
BREAK, PLACEHOLDER = "\ufdd0", "\ufdd1"


class Prompts:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        source = weights.metadata("tokenizer.chat_template")
        if not source:
            raise ModelError(_("it has no chat template, so it is not a chat model."))
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        # Jinja's own sorts keys, and escapes Chinese and "<", which is not what a model was trained on.
        environment.filters["tojson"] = lambda value, indent=None, **_: json.dumps(
            value, ensure_ascii=False, indent=indent
        )
        # A model whose calls have another form is told of this one, like a model that has none.
        self._knows_tools = "tools" in source and calling.OPEN in source
        self._bos = llama_cpp.llama_vocab_bos(weights.vocabulary)
        self._needs_bos = llama_cpp.llama_vocab_get_add_bos(weights.vocabulary)
        names = {
            "bos_token": weights.spelling(self._bos),
            "eos_token": weights.spelling(llama_cpp.llama_vocab_eos(weights.vocabulary)),
            "raise_exception": _raise,
            "strftime_now": lambda pattern: datetime.now().astimezone().strftime(pattern),
        }
        try:
            self._template = environment.from_string(source, names)
        except TemplateError as error:
            raise ModelError(_("its chat template cannot be read (%(reason)s).", reason=error)) from error
        # Templates cut a past reply at its think tags, whether or not they are tokens.
        spellings = "|".join(map(re.escape, [*weights.markup(), OPEN, CLOSE]))
        self._markup_start = re.compile(f"(?={spellings}).", re.DOTALL)

    def tokens(
        self, turns: Sequence[Turn], tools: calling.Tools = (), *, thinks: bool = False, opening: str = ""
    ) -> list[int]:
        """The whole prompt, up to where the model goes on from the `opening` of its reply."""
        return self._tokenize(self._render(turns, tools, thinks=thinks) + opening)

    def opens_thinking(self) -> bool:
        """Whether a prompt that lets the model think has already opened the think block."""
        return self._render([Turn("user", "")], (), thinks=True).rstrip().endswith(OPEN)

    def prefix(self, turns: Sequence[Turn], tools: calling.Tools = ()) -> list[int]:
        """The tokens that every prompt starts with, if it has these turns and then a user's."""
        rendered = self._render([*turns, Turn("user", PLACEHOLDER)], tools)
        # The last token could merge with the user's first characters.
        return self._tokenize(rendered.partition(PLACEHOLDER)[0])[:-1]

    def count(self, text: str) -> int:
        return sum(len(self._weights.tokenize(part)) for part in self.defuse(text).split(BREAK))

    def defuse(self, text: str) -> str:
        return self._markup_start.sub(rf"\g<0>{BREAK}", text)

    def _render(self, turns: Sequence[Turn], tools: calling.Tools, *, thinks: bool = False) -> str:
        turns = without_images(turns)
        if not self._knows_tools:
            turns, tools = calling.spelled_out(turns, tools), ()
        messages = each_text(as_messages(turns, arguments=calling.arguments_of), self.defuse)
        names = {"tools": each_text(calling.offered(tools), self.defuse) or None, "enable_thinking": thinks}
        try:
            return self._fill(messages, names)
        except TemplateError:
            try:
                return self._fill(alternating(messages), names)
            except TemplateError:
                # The template's own message might quote the conversation.
                raise ModelError(_("The model's chat template does not accept this conversation.")) from None

    def _fill(self, messages: list[Message], names: dict[str, Any]) -> str:
        return self._template.render(names, messages=messages, add_generation_prompt=True)

    def _tokenize(self, rendered: str) -> list[int]:
        tokens = [token for part in rendered.split(BREAK) for token in self._weights.tokenize(part, parse_special=True)]
        return [self._bos, *tokens] if self._needs_bos and tokens[:1] != [self._bos] else tokens


def _raise(message: str) -> NoReturn:
    raise TemplateError(message)
