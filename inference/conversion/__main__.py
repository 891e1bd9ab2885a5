"""`python -m inference.conversion FOLDER TARGET`. It runs as a child, so that its memory goes back to the system."""

import json
import sys
from pathlib import Path

from inference.conversion import bert, llama

folder, target = map(Path, sys.argv[1:])
config = json.loads((folder / "config.json").read_bytes())
converters = {"bert": bert.convert, "xlm-roberta": bert.convert, "llama": llama.convert}
converters[config["model_type"]](folder, config, target)
