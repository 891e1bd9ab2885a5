"""Runs a token through llama.cpp. A build for a newer processor loads, and dies only when it computes."""

import tempfile
from pathlib import Path

import numpy as np
from llama_cpp import Llama

from inference.local.random_qwen import write_random_qwen
from inference.local.shapes import Shape

# The narrowest whose weights are quantised, as a real model's are.
SHAPE = Shape(width=256, feed_forward=256, blocks=8, heads=1, kv_heads=1, value_heads=2, key_heads=2, vocabulary=512)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_random_qwen(Path(folder, "trial.gguf"), SHAPE)
        model = Llama(str(path), n_ctx=64, n_threads=1, n_threads_batch=1, logits_all=True, verbose=False)
        # A prompt and a single token go through different code.
        model.eval(range(10, 26))
        model.eval([10])
        if not np.isfinite(model.scores[model.n_tokens - 1]).all():
            raise SystemExit("llama.cpp computes wrongly on this machine.")
        model.close()


if __name__ == "__main__":
    main()
