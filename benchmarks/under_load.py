"""Time to the first token over the socket while another member's import is embedded and distilled, against idle."""

import json
import random
import time

import httpx

from accounts import tokens
from accounts.models import Member
from benchmarks.household import TALK
from benchmarks.models import arguments, load, model_path, report
from benchmarks.served import ada_and_ben
from operations import database
from tests.site.services import Natmem
from tests.support.server import eventually

CONVERSATIONS = 150
READING_SECONDS = 6


def start_import(server: Natmem, member: Member) -> httpx.Client:
    headers, chance = {"Authorization": f"Bearer {tokens.add(member, 'benchmark')}"}, random.Random(1)
    api = httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=600, trust_env=False)
    talks = ([{"role": "user", "content": text} for text in chance.sample(TALK, 20)] for _ in range(CONVERSATIONS))
    export = json.dumps([{"messages": talk} for talk in talks])
    run = "/imports/" + api.post("/imports", files={"file": ("old.json", export)}).json()["id"]
    eventually(lambda: api.get(run).json()["state"] == "ready", seconds=600)
    api.post(f"{run}/start", json={"distill_days": "all"}).raise_for_status()
    return api


def main() -> None:
    options = arguments(__doc__).parse_args()
    engine = load(path := model_path(options.model), options.threads)
    with ada_and_ben(path, options.threads, engine) as (server, ada, ben):
        questions, idle, busy = ada.questions(engine), [], []
        ada.first_token_seconds(next(questions))
        for _ in range(options.rounds):
            ada.rest()
            idle.append(ada.first_token_seconds(next(questions)))
        api = start_import(server, ben.member)
        for quiet in idle:
            time.sleep(READING_SECONDS)
            busy.append(ada.first_token_seconds(next(questions)))
            storing = api.get("/imports").json()["items"][0]["state"] == "running"
            print(f"  idle {quiet:.2f} s, busy {busy[-1]:.2f} s; {storing=}, jobs {api.get('/status').json()}")
    report(f"First token on {options.model}, busy against idle", busy, idle, "s", "≤ 1.3")


if __name__ == "__main__":
    with database.opened():
        main()
