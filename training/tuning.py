# /// script
# dependencies = ["torch", "transformers"]
# ///
"""uv run --no-project training/tuning.py LESSONS [--changes]: a low-rank change (LoRA: Hu et al., 2021).

As published, the reranker scores any text on the question's topic highly. This teaches it whether the text holds the
answer. The second tuning goes on from the first, and teaches it whether a later text changes an answer.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
FIRST = Path(__file__).parent.parent / "inference/local/minilm/tuning.npz"
TARGET = FIRST.with_stem("changes") if "--changes" in sys.argv else FIRST
# The matrices that change, by their names in the GGUF.
MATRICES = {
    "attn_q": "attention.self.query",
    "attn_v": "attention.self.value",
    "ffn_up": "intermediate.dense",
    "ffn_down": "output.dense",
}
BLOCKS, RANK, MOST_TOKENS = range(3, 12), 16, 110
PASSES, BATCH, RATE, WARM_UP, RANKING_WEIGHT = 2, 8, 9e-4, 30, 0.5


class Changed(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = torch.nn.Parameter(torch.randn(RANK, linear.in_features) / linear.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.linear(states) + states @ self.down.T @ self.up.T


def loss_of(logits: torch.Tensor, answers: list[list[bool]]) -> torch.Tensor:
    """Each text's yes or no, so that an untold thing scores low, and each question's order."""
    wanted, sizes = torch.tensor([each for one in answers for each in one]).float(), [*map(len, answers)]
    groups = zip(logits.split(sizes), wanted.split(sizes), strict=True)
    ordering = sum(-(given.log_softmax(0) @ right) / right.sum() for given, right in groups if right.any())
    yes_or_no = torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted)
    return yes_or_no + RANKING_WEIGHT * ordering / len(answers)


def logits_of(pairs: list[tuple[str, str]]) -> torch.Tensor:
    """Like lengths go together, which spares padding."""
    tokens = tokenizer(pairs, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
    lengths, logits = tokens.attention_mask.sum(1), torch.zeros(len(pairs))
    for rows in lengths.argsort().chunk(3):
        cut = {name: values[rows, : lengths[rows].max()] for name, values in tokens.items()}
        logits[rows] = model(**cut).logits[:, 0]
    return logits


torch.manual_seed(0)
chance, tokenizer = random.Random(0), AutoTokenizer.from_pretrained(MODEL)
# On a CPU, the fused attention takes a third of the time.
model = AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager")
model.eval().requires_grad_(False)
changes = {}
for block in BLOCKS:
    layer = model.roberta.encoder.layer[block]
    for name, path in MATRICES.items():
        changes[f"blk.{block}.{name}"] = Changed(layer.get_submodule(path))
        layer.set_submodule(path, changes[f"blk.{block}.{name}"])
if TARGET != FIRST:
    for key, values in np.load(FIRST).items():
        name, _, part = key.rpartition(".")
        getattr(changes[name], part).data = torch.from_numpy(values).float()

lessons = [(asked, texts) for asked, texts in json.loads(Path(sys.argv[1]).read_bytes()) if texts]
lessons = [lesson for _ in range(PASSES) for lesson in chance.sample(lessons, len(lessons))]
batches = [lessons[start : start + BATCH] for start in range(0, len(lessons), BATCH)]
weights, scale = [each for each in model.parameters() if each.requires_grad], torch.tensor([0.6, 0.5]).requires_grad_()
optimiser = torch.optim.Adam([*weights, scale])
for step, batch in enumerate(batches):
    optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP, 1 - step / len(batches))
    pairs = [(asked, text) for asked, texts in batch for text in texts]
    optimiser.zero_grad()
    loss_of(logits_of(pairs) * scale[0] + scale[1], [[*t.values()] for _, t in batch]).backward()
    torch.nn.utils.clip_grad_norm_(weights, 1)
    optimiser.step()
    print(f"\r{step + 1} of {len(batches)}", end="", flush=True)
np.savez(
    TARGET,
    **{
        f"{name}.{part}": getattr(each, part).detach().half().numpy()
        for name, each in changes.items()
        for part in ("down", "up")
    },
)
