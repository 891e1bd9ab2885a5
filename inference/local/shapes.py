"""The dimensions of Qwen3.5's sizes, and the tensors that follow from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    width: int
    feed_forward: int
    blocks: int
    heads: int
    kv_heads: int
    value_heads: int
    key_heads: int = 16
    head_size: int = 256
    state_size: int = 128
    rope_sections: tuple[int, ...] = (11, 11, 10, 0)
    vocabulary: int = 248_320
    # Whether the embedding table also scores the next token.
    is_tied: bool = True

    @property
    def block_weights(self) -> int:
        """The time to read a token is in proportion to this."""
        return sum(math.prod(dimensions) for name, dimensions in self.tensors() if name.startswith("blk."))

    def tensors(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        width, inner = self.width, self.state_size * self.value_heads
        channels = 2 * self.state_size * self.key_heads + inner
        attended, cached = self.heads * self.head_size, self.kv_heads * self.head_size
        common: dict[str, tuple[int, ...]] = {
            "attn_norm.weight": (width,),
            "post_attention_norm.weight": (width,),
            "ffn_gate.weight": (self.feed_forward, width),
            "ffn_up.weight": (self.feed_forward, width),
            "ffn_down.weight": (width, self.feed_forward),
        }
        attention: dict[str, tuple[int, ...]] = {
            "attn_q.weight": (2 * attended, width),
            "attn_k.weight": (cached, width),
            "attn_v.weight": (cached, width),
            "attn_output.weight": (width, attended),
            "attn_q_norm.weight": (self.head_size,),
            "attn_k_norm.weight": (self.head_size,),
        }
        recurrent: dict[str, tuple[int, ...]] = {
            "attn_qkv.weight": (channels, width),
            "attn_gate.weight": (inner, width),
            "ssm_conv1d.weight": (channels, 4),
            "ssm_dt.bias": (self.value_heads,),
            "ssm_a": (self.value_heads,),
            "ssm_alpha.weight": (self.value_heads, width),
            "ssm_beta.weight": (self.value_heads, width),
            "ssm_norm.weight": (self.state_size,),
            "ssm_out.weight": (width, inner),
        }
        yield "token_embd.weight", (self.vocabulary, width)
        if not self.is_tied:
            yield "output.weight", (self.vocabulary, width)
        yield "output_norm.weight", (width,)
        for block in range(self.blocks):
            for name, dimensions in (common | (attention if block % 4 == 3 else recurrent)).items():
                yield f"blk.{block}.{name}", dimensions


SHAPES = {
    "qwen3.5-4b": Shape(width=2560, feed_forward=9216, blocks=32, heads=16, kv_heads=4, value_heads=32),
    "qwen3.5-2b": Shape(width=2048, feed_forward=6144, blocks=24, heads=8, kv_heads=2, value_heads=16),
    "qwen3.5-0.8b": Shape(width=1024, feed_forward=3584, blocks=24, heads=8, kv_heads=2, value_heads=16),
}
