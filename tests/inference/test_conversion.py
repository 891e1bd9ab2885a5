import hashlib
import json
from dataclasses import replace

import gguf
import numpy as np
import pytest

from inference import catalogue
from inference.files import ModelFiles
from inference.status import LoadFailed

# Multiples of a power of two, which bfloat16 holds exactly.
QUERY = np.repeat(np.arange(1, 9, dtype=np.float32)[:, None], 32, axis=1) / 8
CONFIG = {
    "model_type": "llama",
    "hidden_size": 32,
    "intermediate_size": 32,
    "max_position_embeddings": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "bos_token_id": 0,
    "eos_token_id": 0,
}


def safetensors(name, matrix):
    data = (matrix.view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": matrix.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {"format": "pt"}, name: entry}).encode()
    return len(header).to_bytes(8, "little") + header + data


SOURCES = {
    "config.json": json.dumps(CONFIG).encode(),
    "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
    "tokenizer.json": b'{"added_tokens": [{"id": 0}], "model": {"vocab": {"<e>": 0, "a": 1}, "merges": ["a a"]}}',
    "model.safetensors": safetensors("model.layers.0.self_attn.q_proj.weight", QUERY),
}


def published(sources):
    files = (catalogue.File(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in sources.items())
    return replace(catalogue.STARTER, sources=tuple(files))


@pytest.fixture
def files(tmp_path, file_server):
    return ModelFiles(tmp_path, file_server.url, print)


def copy_in(files, sources):
    (files.folder / "smollm2-135m").mkdir()
    for name, data in sources.items():
        (files.folder / "smollm2-135m" / name).write_bytes(data)


def test_safetensors_become_a_gguf_with_each_heads_halves_interleaved(files, file_server):
    model = published(SOURCES)
    file_server.files = {model.url(file, ""): SOURCES[file.name] for file in model.sources}
    [tensor] = gguf.GGUFReader(files.obtain(model, lambda done, total: None)).tensors
    assert tensor.name == "blk.0.attn_q.weight"
    assert np.allclose(gguf.dequantize(tensor.data, tensor.tensor_type), QUERY[[0, 2, 1, 3, 4, 6, 5, 7]], atol=0.01)


def test_sources_that_were_copied_in_are_converted_and_then_not_needed(files, file_server):
    copy_in(files, SOURCES)
    files.obtain(published(SOURCES), lambda done, total: None)
    assert file_server.requests == []
    assert files.has(published(SOURCES)) and not (files.folder / "smollm2-135m").exists()


def test_a_failed_conversion_is_explained_and_keeps_the_download(files):
    sources = SOURCES | {"config.json": b'{"model_type": "unheard-of"}'}
    copy_in(files, sources)
    with pytest.raises(LoadFailed, match=r"could not be converted.*unheard-of"):
        files.obtain(published(sources), lambda done, total: None)
    assert (files.folder / "smollm2-135m/model.safetensors").exists() and not files.has(published(sources))
