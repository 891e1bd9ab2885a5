"""Text for a model whose tokenizer natmem cannot see."""

import re

# Servers tokenise the rendered prompt with special tokens on. These are the shapes of the common families' tokens.
MARKUP_START = re.compile(
    r"<(?=[|｜][^\s<>]{1,60}>|[^\s<>|]{1,60}\|>|<?/?SYS>>"
    r"|/?(?:s|bos|eos|pad|unk|mask|think|tool_call|tool_response|(?:start|end)_of_\w+|SPECIAL_\d+)>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_\w+|THINK|gMASK)\])"
)
ZERO_WIDTH_SPACE = "\u200b"
# Digits and punctuation are often a token each; so is a Chinese character.
WORD_OR_SIGN = re.compile(r"[A-Za-z]{1,5}|\S|\n|\s{4}")


def defuse(text: str) -> str:
    """Breaks the spelling of anything like a control token with an invisible character."""
    return MARKUP_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", encodable(text))


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def estimate_tokens(text: str) -> int:
    """Errs on the high side, because some servers silently cut a prompt that is too long."""
    return sum(1 if piece < "\U00010000" else 3 for piece in WORD_OR_SIGN.findall(text))
