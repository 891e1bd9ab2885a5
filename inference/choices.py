"""What natmem settles on for this machine, and how an admin overrules it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self, get_args

from inference import catalogue

Forming = Literal["full", "direct", "rules"]
FORMING_MODES: tuple[Forming, ...] = get_args(Forming)

WANTED_SECONDS = 10
# A turn brings a message and its evidence. Less evidence than this would too often miss the answer.
MESSAGE_TOKENS, LEAST_EVIDENCE_TOKENS = 100, 300
TURN_TOKENS = MESSAGE_TOKENS + LEAST_EVIDENCE_TOKENS
EVIDENCE_RANGE = range(100, 4001)
# Below this many prompt tokens a second, even one model call for each stretch of talk would take minutes.
SLOWEST_FOR_FORMING = 10


@dataclass(frozen=True)
class Plan:
    """The defaults suit a GPU or a model server."""

    # The most evidence that a turn should carry. A persona may ask for less.
    evidence_tokens: int = EVIDENCE_RANGE[-1]
    forming: Forming = "full"

    @classmethod
    def for_speed(cls, tokens_a_second: float | None) -> Self:
        if tokens_a_second is None:
            return cls()
        affordable = int(tokens_a_second * WANTED_SECONDS - MESSAGE_TOKENS) // 50 * 50
        evidence = min(max(affordable, LEAST_EVIDENCE_TOKENS), EVIDENCE_RANGE[-1])
        if affordable >= LEAST_EVIDENCE_TOKENS:
            return cls(evidence, "full")
        return cls(evidence, "direct" if tokens_a_second >= SLOWEST_FOR_FORMING else "rules")


@dataclass(frozen=True)
class Choices:
    """An admin's choices. An empty one is left to natmem. Raises ValueError for one that is not on offer."""

    chat_model: str = ""
    embed_model: str = ""
    evidence_tokens: int = 0
    forming: Forming | Literal[""] = ""

    def __post_init__(self) -> None:
        for label, value, offered in (
            ("chat model", self.chat_model, catalogue.CHAT_MODELS),
            ("embedder", self.embed_model, catalogue.EMBEDDING_MODELS),
            ("forming mode", self.forming, FORMING_MODES),
        ):
            if value and value not in offered:
                raise ValueError(f"The {label} must be one of {', '.join(offered)}.")
        if self.evidence_tokens and self.evidence_tokens not in EVIDENCE_RANGE:
            raise ValueError(f"The evidence budget must be from {EVIDENCE_RANGE[0]} to {EVIDENCE_RANGE[-1]} tokens.")

    @classmethod
    def read(cls, path: Path) -> Self:
        """A missing or damaged file leaves everything to natmem."""
        try:
            return cls(**json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError):
            return cls()

    def write(self, path: Path) -> None:
        part = path.with_name(path.name + ".part")
        part.write_text(json.dumps(asdict(self)))
        part.replace(path)
