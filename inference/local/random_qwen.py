"""Writes a Qwen3.5 with random weights. It says nonsense, but by the same code and at the same speed as a real one.

natmem times a small one to choose a size before it downloads anything. Tests and benchmarks use them too.
"""

from collections.abc import Sequence
from pathlib import Path

import gguf
import numpy as np

from inference.conversion.tensors import write
from inference.local.shapes import Shape

CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
ADDED = ["<think>", "</think>", "<tool_call>"]
Q4_K, Q6_K = gguf.GGMLQuantizationType.Q4_K, gguf.GGMLQuantizationType.Q6_K


def write_random_qwen(path: Path, shape: Shape, template: str = "", merges: Sequence[str] = ()) -> Path:
    """In Q4_K_M's mix of 4 and 6 bits, or in floats if the shape is too narrow for that."""
    writer = gguf.GGUFWriter(path, "qwen35")
    _describe(writer, shape)
    add_vocabulary(writer, shape.vocabulary, merges)
    if template:
        writer.add_chat_template(template)
    random = np.random.default_rng(35)
    for name, dimensions in shape.tensors():
        if len(dimensions) == 1:
            writer.add_tensor(name, np.full(dimensions, -0.05 if name.endswith("ssm_a") else 1, np.float32))
        elif dimensions[1] % gguf.QK_K:
            matrix = random.normal(0, dimensions[1] ** -0.5, dimensions).astype(np.float32)
            if name == "output.weight":
                # Special tokens are never the likeliest, so a reply runs to its limit.
                matrix[: len(CONTROL) + len(ADDED)] = 0
            writer.add_tensor(name, matrix)
        else:
            kind = Q6_K if _gets_six_bits(name, shape.blocks) else Q4_K
            writer.add_tensor(name, _random_blocks(random, kind, *dimensions), raw_dtype=kind)
    write(writer)
    return path


def _gets_six_bits(name: str, blocks: int) -> bool:
    if not name.endswith(("attn_v.weight", "attn_qkv.weight", "ffn_down.weight")):
        return name == "token_embd.weight"
    block, eighth = int(name.split(".")[1]), blocks // 8
    return block < eighth or block >= 7 * blocks // 8 or (block - eighth) % 3 == 2


def _random_blocks(random: np.random.Generator, kind: gguf.GGMLQuantizationType, rows: int, columns: int) -> np.ndarray:
    """Random bits, under scales that centre the weights on zero with a deviation of 1/√columns."""
    blocks = random.integers(0, 256, (rows, columns // gguf.QK_K, gguf.GGML_QUANT_SIZES[kind][1]), np.uint8)
    deviation = columns**-0.5
    if kind == Q6_K:
        blocks[..., 192:208] = 1
        blocks[..., 208:] = np.array([deviation / 18], np.float16).view(np.uint8)
    else:
        blocks[..., :4] = np.array([deviation / 4.6, 7.5 * deviation / 4.6], np.float16).view(np.uint8)
        blocks[..., 4:16] = [1] * 8 + [0x11] * 4
    return blocks.reshape(rows, -1)


def _describe(writer: gguf.GGUFWriter, shape: Shape) -> None:
    writer.add_context_length(32768)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.feed_forward)
    writer.add_block_count(shape.blocks)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_key_length(shape.head_size)
    writer.add_value_length(shape.head_size)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_dimension_count(2 * sum(shape.rope_sections))
    writer.add_rope_dimension_sections(list(shape.rope_sections))
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_state_size(shape.state_size)
    writer.add_ssm_group_count(shape.key_heads)
    writer.add_ssm_time_step_rank(shape.value_heads)
    writer.add_ssm_inner_size(shape.state_size * shape.value_heads)


def add_vocabulary(writer: gguf.GGUFWriter, size: int, merges: Sequence[str] = ()) -> None:
    """A token for each byte, in GPT-2's spelling, one for each merge, and then made-up words to fill the size."""
    merges = merges or ["Ċ Ċ"]
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]
    tokens = [*CONTROL, *ADDED, *letters, *dict.fromkeys(merge.replace(" ", "") for merge in merges)]
    tokens += [f"Ġw{number}" for number in range(size - len(tokens))]
    types = [gguf.TokenType.CONTROL] * len(CONTROL) + [gguf.TokenType.USER_DEFINED] * len(ADDED)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen35")
    writer.add_token_list(tokens)
    writer.add_token_types(types + [gguf.TokenType.NORMAL] * (size - len(types)))
    writer.add_token_merges(merges)
    writer.add_bos_token_id(0)
    writer.add_eos_token_id(2)
    writer.add_add_bos_token(False)
