"""python -m training: fits the router with the default embedder and reranker, and writes its weights."""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
django.setup()

from memories.recall.router import WEIGHTS  # noqa: E402
from training.refitting import refit  # noqa: E402

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("--vectors", default=":memory:", help="a file that keeps the models' results for the next run")
parser.add_argument("--output", type=Path, default=WEIGHTS, help="where to write the weights")
arguments = parser.parse_args()
router = asdict(refit(arguments.vectors))
arguments.output.write_text(json.dumps(router, indent=1) + "\n")
print(f"Fitted {sum(len(head['weights']) for head in router.values())} weights.")
