"""How often the "Not from memory" mark is right, on invented, model-labelled replies to one member's questions."""

import argparse
from pathlib import Path

from django.utils import timezone

from benchmarks.household import conversation_of, embed_all, new_member
from chat import prompt
from chat.messages import Said
from memories.models import Source
from memories.recall import not_from_memory
from operations import database
from tests.support.scripted import ScriptedChat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_suffix(".txt"))
    told, replies = (part.splitlines() for part in parser.parse_args().file.read_text(encoding="utf-8").split("\n\n"))
    member, engine, right = new_member(), ScriptedChat(), 0
    for text in told:
        conversation_of(member, [Said("user", text)])
    embed_all()
    stable = prompt.stable_part(member, conversation_of(member), engine, 0)
    for label, question, reply in (line.split(" | ") for line in replies):
        made = prompt.assemble(member, stable, Source(text=question), engine, timezone.now())
        if not_from_memory(reply, made.recalled, made.told) == (label == "made up"):
            right += 1
        else:
            print(f"  wrong on a reply that is {label}, with the verdict {made.recalled.verdict}: {question} | {reply}")
    print(f"Right on {right} of {len(replies)} replies, target 9 in 10")


if __name__ == "__main__":
    with database.opened():
        main()
