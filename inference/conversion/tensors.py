"""Tensors out of a safetensors file and into a GGUF."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]
Q8_0 = gguf.GGMLQuantizationType.Q8_0
ROWS_AT_ONCE = 4096


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """The format is a header's length, the header in JSON, then the data. Tensors of integers are left out."""
    content = np.memmap(path, mode="r").view(np.ndarray)
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    for name, entry in sorted(json.loads(content[8:data_start].tobytes()).items()):
        if entry.get("dtype") not in ("F32", "BF16"):
            continue
        start, end = entry["data_offsets"]
        data = content[data_start + start : data_start + end]
        # numpy has no bfloat16, which is the upper half of a float32.
        floats = data.view("<u2").astype(np.uint32) << 16 if entry["dtype"] == "BF16" else data
        yield name, floats.view(np.float32).reshape(entry["shape"])


def add_quantized(writer: gguf.GGUFWriter, name: str, matrix: Tensor) -> None:
    rows = [gguf.quantize(matrix[at : at + ROWS_AT_ONCE], Q8_0) for at in range(0, len(matrix), ROWS_AT_ONCE)]
    writer.add_tensor(name, np.concatenate(rows), raw_dtype=Q8_0)


def write(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
