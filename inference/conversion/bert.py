"""The multilingual MiniLMs, embedder and reranker: the BERT architecture with XLM-RoBERTa's unigram vocabulary."""

import base64
import json
from pathlib import Path
from typing import Any

import gguf

from inference.conversion.tensors import add_quantized, read_tensors, write

# llama.cpp adds these tables as they are, so they must stay in float32.
UNQUANTIZED = ("position_embd.weight", "token_types.weight", "cls.weight", "cls.output.weight")
CLASSIFIER = {"classifier.dense": "cls", "classifier.out_proj": "cls.output"}


def convert(folder: Path, config: dict[str, Any], target: Path) -> None:
    is_reranker = config["architectures"][0].endswith("ForSequenceClassification")
    # RoBERTa counts positions from just after its padding token's number.
    first_position = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    writer = gguf.GGUFWriter(target, "bert")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"] - first_position)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK if is_reranker else gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    vocabulary_size = _add_vocabulary(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for source_name, tensor in read_tensors(folder / "model.safetensors"):
        if source_name.startswith("pooler."):
            continue
        stem, _, suffix = source_name.removeprefix("roberta.").rpartition(".")
        name = f"{CLASSIFIER.get(stem) or names[stem]}.{suffix}"
        if name == "token_embd.weight":
            # The table has spare rows that no token uses.
            tensor = tensor[:vocabulary_size]
        if name == "position_embd.weight":
            tensor = tensor[first_position:]
        if tensor.ndim == 2 and name not in UNQUANTIZED:
            add_quantized(writer, name, tensor)
        else:
            writer.add_tensor(name, tensor)
    write(writer)


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> int:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    pieces, scores = zip(*tokenizer["model"]["vocab"], strict=True)
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    types = [gguf.TokenType.CONTROL if piece in special else gguf.TokenType.NORMAL for piece in pieces]
    types[special["<unk>"]] = gguf.TokenType.UNKNOWN
    writer.add_tokenizer_model("t5")
    writer.add_tokenizer_pre("default")
    writer.add_token_list(pieces)
    writer.add_token_scores(scores)
    writer.add_token_types(types)
    [normalizer, *_] = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])
    writer.add_precompiled_charsmap(base64.b64decode(normalizer["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(special["<s>"])
    writer.add_eos_token_id(special["</s>"])
    writer.add_unk_token_id(special["<unk>"])
    writer.add_pad_token_id(special["<pad>"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
    return len(pieces)
