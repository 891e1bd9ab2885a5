"""Peak memory and time of `natmem import --dry-run` on made-up ChatGPT exports, each ten times the last.

Run `python -m benchmarks.import_parsing`. It needs about 1 GB of disk, and uses a data folder of its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

NATMEM = [sys.executable, "-m", "natmem_site"]
WORDS = ["the", "garden", "invoice", "tomorrow", "because", "recipe", "train", "python", "我们", "明天", "花园", "🙂"]


def conversation(chance: random.Random) -> dict[str, object]:
    ids = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(chance.randint(2, 40) + 1)]
    started = chance.uniform(1.67e9, 1.75e9)
    mapping: dict[str, object] = {ids[0]: {"id": ids[0], "parent": None, "message": None}}
    for number, node in enumerate(ids[1:]):
        words = chance.choices(WORDS, k=chance.randint(80, 400) if number % 2 else chance.randint(5, 60))
        message = {
            "id": node,
            "author": {"role": "assistant" if number % 2 else "user", "name": None, "metadata": {}},
            "create_time": started + number,
            "content": {"content_type": "text", "parts": [" ".join(words)]},
            "status": "finished_successfully",
            "metadata": {"model_slug": "a-model", "citations": [], "request_id": node},
            "recipient": "all",
        }
        mapping[node] = {
            "id": node,
            "parent": ids[number],
            "children": ids[number + 2 : number + 3],
            "message": message,
        }
    return {"id": ids[0], "title": "A chat", "create_time": started, "mapping": mapping, "current_node": ids[-1]}


def write_export(path: Path, megabytes: float) -> None:
    chance = random.Random(1)
    with path.open("wb") as file:
        file.write(b"[" + json.dumps(conversation(chance)).encode())
        while file.tell() < megabytes * 1e6:
            file.write(b", " + json.dumps(conversation(chance)).encode())
        file.write(b"]")


def measure(path: Path, environment: dict[str, str]) -> tuple[int, float, float, float]:
    """Messages found, peak resident megabytes, and seconds of processor and of the clock."""
    began = time.perf_counter()
    command = [*NATMEM, "import", "--user", "ada", "--dry-run", "--json", str(path)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        counts = json.loads(process.stdout.read().splitlines()[-1])
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return counts["messages"], peak, usage.ru_utime + usage.ru_stime, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=500, help="the size of the largest export")
    largest = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NATMEM_DATA_DIR": f"{folder}/data"}
        add = [*NATMEM, "user", "add", "ada", "--password-stdin"]
        subprocess.run(add, input=uuid.uuid4().hex, text=True, env=environment, check=True, capture_output=True)
        rows = []
        for megabytes in (0, largest / 10, largest):
            write_export(path := Path(folder, "conversations.json"), megabytes)
            rows.append(measure(path, environment))
            print(
                "{:5.0f} MB: {:,} messages, peak {:.0f} MB, {:.1f} s processor, {:.1f} s clock".format(
                    megabytes, *rows[-1]
                )
            )
    (_, base_peak, base_time, _), tenth, whole = rows
    print(f"Above one conversation's: {whole[1] - base_peak:.0f} MB of memory.")
    print(f"Ten times the file took {(whole[2] - base_time) / (tenth[2] - base_time):.1f} times the processor time.")


if __name__ == "__main__":
    main()
