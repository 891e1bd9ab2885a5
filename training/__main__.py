"""python -m training: fits the router with the default embedder, and writes its weights."""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
django.setup()

from memories.index.engines import models  # noqa: E402
from memories.recall.query import Embedding  # noqa: E402
from memories.recall.router import WEIGHTS  # noqa: E402
from memories.recall.router.calibration import calibrate  # noqa: E402
from training.cases import training_cases  # noqa: E402
from training.embeddings import CachedEmbedder  # noqa: E402
from training.heads import train  # noqa: E402

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("--vectors", default=":memory:", help="a file that keeps vectors from one run to the next")
parser.add_argument("--output", type=Path, default=WEIGHTS, help="where to write the weights")
arguments = parser.parse_args()
embedder = CachedEmbedder(models().embedder(wait=True), arguments.vectors)
cases, probes = training_cases(Embedding(embedder, calibrate(embedder)))
router = asdict(train(cases, probes))
arguments.output.write_text(json.dumps(router, indent=1) + "\n")
print(
    f"Fitted {sum(len(head['weights']) + 1 for head in router.values())} weights on {len(cases) + len(probes)} cases."
)
