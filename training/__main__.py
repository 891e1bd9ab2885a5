"""python -m training: fits the router with the default embedder and reranker, and writes its weights."""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
django.setup()

from memories.recall import inventions  # noqa: E402
from memories.recall.router import WEIGHTS, priors  # noqa: E402
from training.inventions import fit_inventions  # noqa: E402
from training.refitting import lessons_for_changes, lessons_for_the_reranker, refit, refit_priors  # noqa: E402
from training.worlds import written_worlds  # noqa: E402

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("--vectors", default=":memory:", help="a file that keeps the models' results for the next run")
parser.add_argument("--lessons", type=Path, help="fit nothing, and write there what tuning.py needs")
parser.add_argument("--changes", action="store_true", help="those lessons are for the second tuning")
arguments = parser.parse_args()
if arguments.lessons:
    lessons = lessons_for_changes if arguments.changes else lessons_for_the_reranker
    arguments.lessons.write_text(json.dumps(lessons(arguments.vectors)))
    raise SystemExit
wordings, answers = refit_priors(arguments.vectors)
for path, weights in ((priors.WORDINGS, wordings), (inventions.WEIGHTS, fit_inventions(written_worlds()))):
    path.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
np.save(priors.ANSWERS, answers)
router = asdict(refit(arguments.vectors))
WEIGHTS.write_text(json.dumps(router, indent=1) + "\n")
print(f"Fitted {sum(len(head['weights']) for head in router.values())} weights.")
