"""The tokens in the prompt for each of an exam's questions, against those in a prompt of its world's whole history."""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.household import conversation_of, member_of
from chat import prompt
from inference.engines import Turn
from inference.local.chat import LocalChat
from memories.index.engines import models
from memories.models import Source
from operations import database
from operations.evaluation import exams


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exam", type=Path)
    engine, shares = models().chat(wait=True), []
    assert isinstance(engine, LocalChat)
    for world in exams.read([parser.parse_args().exam]):
        member = member_of(world)
        stable = prompt.stable_part(member, conversation_of(member), engine, before=0)
        prompts = [prompt.assemble(member, stable, Source(text=q.text), engine, q.time) for q in world.questions]
        ours = fmean(len(engine.prompts.tokens(each.turns)) for each in prompts)
        history = "\n".join(f"{message.name or message.role}: {message.text}" for message in world.messages)
        whole = len(engine.prompts.tokens([Turn("user", history)]))
        shares.append(ours / whole)
        print(f"{world.id}: {ours:,.0f} tokens a question, against {whole:,}: {shares[-1]:.1%}")
    print(f"Mean {fmean(shares):.1%}, target ≤ 6%")


if __name__ == "__main__":
    with database.opened():
        main()
