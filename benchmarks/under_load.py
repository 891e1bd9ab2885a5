"""Time to the first token over the socket while another member's import is embedded and distilled, against idle."""

import json
import random
import time

import httpx

from accounts import tokens
from benchmarks.household import TALK
from benchmarks.models import arguments, load, model_path, report
from benchmarks.served import ada_and_ben
from natmem_site import database
from tests.support.server import eventually

CONVERSATIONS = 150


def main() -> None:
    options = arguments(__doc__).parse_args()
    engine = load(path := model_path(options.model), options.threads)
    with ada_and_ben(path, options.threads, engine) as (server, ada, ben):
        headers = {"Authorization": f"Bearer {tokens.add(ben.member, 'benchmark')}"}
        api = httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=600, trust_env=False)
        questions, chance, idle, busy = ada.questions(engine), random.Random(1), [], []

        def await_state(run: str, *states: str) -> None:
            eventually(lambda: api.get(run).json()["state"] in states, seconds=600)

        ada.first_token_seconds(next(questions))
        for number in range(options.rounds):
            ada.rest()
            quiet_question, busy_question = next(questions), next(questions)
            idle.append(ada.first_token_seconds(quiet_question))
            ada.rest()
            talks = (
                [{"role": "user", "content": text} for text in chance.sample(TALK, 20)] for _ in range(CONVERSATIONS)
            )
            export = json.dumps([{"messages": talk} for talk in talks])
            run = "/imports/" + api.post("/imports", files={"file": ("old.json", export)}).json()["id"]
            await_state(run, "ready")
            api.post(f"{run}/start", json={"distill_days": "all"}).raise_for_status()
            # Some rounds meet the import as it stores messages, and some as it only embeds and distils them.
            time.sleep(2 + 2 * number)
            busy.append(ada.first_token_seconds(busy_question))
            print(f"  idle {idle[-1]:.2f} s, busy {busy[-1]:.2f} s, with {api.get('/status').json()} still to do")
            api.post(f"{run}/cancel")
            await_state(run, "cancelled", "done")
            api.post(f"{run}/undo").raise_for_status()
            await_state(run, "undone")
            # The deletion dropped every saved state.
            ada.first_token_seconds(next(questions))
    report(f"First token on {options.model}, busy against idle", busy, idle, "s", "≤ 1.3")


if __name__ == "__main__":
    with database.opened():
        main()
