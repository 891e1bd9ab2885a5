"""Turns to tokens, by the model's own template, so that only the template can write control tokens.

Wherever a turn's text spells a special token, a break is put inside the spelling. The rendered prompt is tokenised
between the breaks, so the model reads the same characters as ordinary text, and no template can act on them either.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

import llama_cpp
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from inference.engines import ModelError, Turn
from inference.local.weights import Weights
from inference.thinking import CLOSE, OPEN
from inference.turns import Message, alternating, as_messages

# Noncharacters, which Unicode sets aside for a program's inner use.
BREAK, PLACEHOLDER = "\ufdd0", "\ufdd1"


class Prompts:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        source = weights.metadata("tokenizer.chat_template")
        if not source:
            raise ModelError("it has no chat template, so it is not a chat model")
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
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
            raise ModelError(f"its chat template cannot be read ({error})") from error
        # Templates cut a past reply at its think tags, whether or not they are tokens.
        spellings = "|".join(map(re.escape, [*weights.markup(), OPEN, CLOSE]))
        self._markup_start = re.compile(f"(?={spellings}).", re.DOTALL)

    def tokens(self, turns: Sequence[Turn]) -> list[int]:
        """The whole prompt, up to where the reply begins."""
        return self._tokenize(self._render(turns))

    def prefix(self, turns: Sequence[Turn]) -> list[int]:
        """The tokens that every prompt starts with, if it has these turns and then a user's."""
        rendered = self._render([*turns, Turn("user", PLACEHOLDER)])
        # The last token could merge with the user's first characters.
        return self._tokenize(rendered.partition(PLACEHOLDER)[0])[:-1]

    def count(self, text: str) -> int:
        return sum(len(self._weights.tokenize(part)) for part in self._defuse(text).split(BREAK))

    def _defuse(self, text: str) -> str:
        return self._markup_start.sub(rf"\g<0>{BREAK}", text)

    def _render(self, turns: Sequence[Turn]) -> str:
        messages = as_messages([Turn(turn.role, self._defuse(turn.text)) for turn in turns])
        try:
            return self._fill(messages)
        except TemplateError:
            try:
                return self._fill(alternating(messages))
            except TemplateError:
                # The template's own message might quote the conversation.
                raise ModelError("The model's chat template does not accept this conversation.") from None

    def _fill(self, messages: list[Message]) -> str:
        return self._template.render(messages=messages, add_generation_prompt=True, enable_thinking=False)

    def _tokenize(self, rendered: str) -> list[int]:
        tokens = [token for part in rendered.split(BREAK) for token in self._weights.tokenize(part, parse_special=True)]
        return [self._bos, *tokens] if self._needs_bos and tokens[:1] != [self._bos] else tokens


def _raise(message: str) -> NoReturn:
    raise TemplateError(message)
