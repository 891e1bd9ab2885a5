"""SmolLM2: the Llama architecture with a byte-level BPE vocabulary."""

import json
from pathlib import Path
from typing import Any

import gguf

from inference.conversion.tensors import Tensor, add_quantized, read_tensors, write


def convert(folder: Path, config: dict[str, Any], target: Path) -> None:
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_vocabulary(writer, folder, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, tensor in read_tensors(folder / "model.safetensors"):
        name = names[source_name.removesuffix(".weight")] + ".weight"
        if name.endswith("attn_q.weight"):
            tensor = _interleave_halves(tensor, config["num_attention_heads"])
        if name.endswith("attn_k.weight"):
            tensor = _interleave_halves(tensor, config["num_key_value_heads"])
        if tensor.ndim == 2:
            add_quantized(writer, name, tensor)
        else:
            writer.add_tensor(name, tensor)
    write(writer)


def _interleave_halves(matrix: Tensor, heads: int) -> Tensor:
    """Transformers rotates each head's first half against its second; llama.cpp rotates neighbours."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    control = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([gguf.TokenType.CONTROL if i in control else gguf.TokenType.NORMAL for i in range(len(ids))])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])
