"""The model server that an admin has connected for the chat model."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from inference.settings import ModelSettings


@dataclass(frozen=True)
class Connection:
    url: str
    model: str = ""
    key: str = field(default="", repr=False)

    def applied_to(self, settings: ModelSettings) -> ModelSettings:
        return replace(settings, chat_url=self.url, chat_model=self.model, chat_api_key=self.key)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            return cls(**json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError):
            return None

    def write(self, path: Path) -> None:
        part = path.with_name(path.name + ".part")
        with open(part, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            json.dump(asdict(self), file)
        part.replace(path)
