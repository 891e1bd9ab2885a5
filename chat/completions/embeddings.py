"""Vectors for a client's own files. Nothing of them is stored."""

import base64
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from chat.completions.calls import STOP_AT_A_FAULT, CallError, fields_of, validated
from memories.index import models

MOST_TEXTS, MOST_CHARACTERS = 2048, 2_000_000


class Embedding(BaseModel):
    model: str = ""
    input: Annotated[list[str], STOP_AT_A_FAULT] = Field(min_length=1, max_length=MOST_TEXTS)
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int | None = None


def answer(body: bytes) -> dict[str, object]:
    fields = fields_of(body)
    given = fields["input"] = [fields["input"]] if isinstance(fields.get("input"), str) else fields.get("input")
    if isinstance(given, list) and given and isinstance(given[0], int | list):
        raise CallError("Send text. Another model's token numbers mean nothing to natmem's embedder.", param="input")
    call, embedder = validated(Embedding, fields), models().embedder()
    if (characters := sum(map(len, call.input))) > MOST_CHARACTERS:
        raise CallError(f"The limit is {MOST_CHARACTERS:,} characters a call.", param="input")
    if call.dimensions not in (None, embedder.dimensions):
        raise CallError(f"natmem's embedder gives {embedder.dimensions} dimensions.", param="dimensions")
    is_packed = call.encoding_format == "base64"
    vectors = [
        base64.b64encode(vector.astype("<f4").tobytes()).decode() if is_packed else vector.tolist()
        for vector in embedder.embed(call.input)
    ]
    estimate = -(-characters // 4)
    return {
        "object": "list",
        "model": embedder.name,
        "data": [{"object": "embedding", "index": at, "embedding": each} for at, each in enumerate(vectors)],
        "usage": {"prompt_tokens": estimate, "total_tokens": estimate},
    }
