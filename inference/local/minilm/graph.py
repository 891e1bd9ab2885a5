"""BERT's layers as a graph of ONNX Runtime's fused operators, with weights and activations in eight bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from inference.local.minilm.stored import Stored, floats

FUSED = "com.microsoft"
# Without VNNI, x86 sums pairs of products in 16 bits, which weights of the full eight would overflow.
LARGEST_STEP = 63


def serialised(stored: Stored, tuning: Mapping[str, NDArray]) -> bytes:
    """From `embeddings`, a row for each token of one text, to `states`. `tuning` has low-rank changes to matrices."""
    graph = _Graph(stored, tuning)
    states = graph.norm("token_embd_norm", "embeddings")
    for block in (f"blk.{number}" for number in range(stored.values["bert.block_count"])):
        asked = [graph.linear(f"{block}.attn_{part}", states) for part in "qkv"]
        attended = graph.add("MultiHeadAttention", asked, num_heads=stored.values["bert.attention.head_count"])
        states = graph.norm(f"{block}.attn_output_norm", states, graph.linear(f"{block}.attn_output", attended))
        widened = graph.add("Gelu", [graph.linear(f"{block}.ffn_up", states)])
        states = graph.norm(f"{block}.layer_output_norm", states, graph.linear(f"{block}.ffn_down", widened))
    shape = [1, None, stored.values["bert.embedding_length"]]
    given, made = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embeddings", states))
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", given, made, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    ).SerializeToString()


class _Graph:
    def __init__(self, stored: Stored, tuning: Mapping[str, NDArray]) -> None:
        self._stored, self._tuning = stored, tuning
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, inputs: list[str], domain: str = FUSED, **attributes: Any) -> str:
        output = f"step {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def linear(self, name: str, states: str) -> str:
        matrix, bias = self._pair(name)
        if f"{name}.up" in self._tuning:
            matrix = matrix + self._tuning[f"{name}.up"].astype(np.float32) @ self._tuning[f"{name}.down"]
        scales = np.abs(matrix).max(1) / LARGEST_STEP
        steps = np.rint(matrix.T / scales).astype(np.int8)
        return self.add(
            "DynamicQuantizeMatMul", [states, *map(self._constant, (steps, scales)), "", self._constant(bias)]
        )

    def norm(self, name: str, *summed: str) -> str:
        operator, domain = ("SkipLayerNormalization", FUSED) if len(summed) > 1 else ("LayerNormalization", "")
        epsilon = self._stored.values["bert.attention.layer_norm_epsilon"]
        return self.add(operator, [*summed, *map(self._constant, self._pair(name))], domain, epsilon=epsilon)

    def _pair(self, name: str) -> tuple[NDArray, NDArray]:
        return floats(self._stored.tensors[f"{name}.weight"]), self._stored.tensors[f"{name}.bias"]

    def _constant(self, array: NDArray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant {len(self.constants)}"))
        return self.constants[-1].name
