"""The fault test at any length: `python -m benchmarks.faults --kills 100`. It ends non-zero on a broken promise."""

import argparse
import sys
from functools import partial
from pathlib import Path

from benchmarks import SCRATCH
from tests.site import faults
from tests.site.workload import LONG_STEPS, STEPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=60, help="stop killing after this long")
    parser.add_argument("--team", action="store_true", help="a web process and a worker, with Redis")
    given = parser.parse_args()
    folder, report = Path(SCRATCH, "faults"), partial(print, flush=True)
    broken, workload = faults.run(
        folder,
        given.kills,
        given.seed,
        team=given.team,
        steps=STEPS + LONG_STEPS,
        seconds=60 * given.minutes,
        report=report,
    )
    print(f"{workload.kills} kills; {len(workload.kept)} messages acknowledged; steps completed: {dict(workload.done)}")
    sys.exit(f"Broken promises: {broken}" if broken else 0)


if __name__ == "__main__":
    main()
