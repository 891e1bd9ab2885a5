"""Kills parts of a real natmem at seeded random moments under a workload, and then checks what it promised."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg

from operations import folders
from operations.postgres import cluster
from tests.forming.talk import NOTHING, STAGES
from tests.site.services import Natmem, Redis
from tests.site.workload import STEPS, Workload
from tests.support.notices import notice_service
from tests.support.scripted import ScriptedServer, slowly
from tests.support.server import eventually

CAST = """
import json
from accounts import members, tokens
from accounts.scope import scope
from agenda import notices
from operations import database
leavers = [f"leaver{{number}}" for number in range({leavers})]
with database.opened():
    cast = {{name: members.add_to_named_workspace(None, name, "a long password", is_admin=name == "ada")
            for name in ["ada", "ben", *leavers]}}
    notices.allow(cast["ada"], "Ours", "{notices}")
    with scope(cast["ada"].workspace_id):
        service = notices.services().get()
    notices.choose(cast["ben"], service.id, "ben", with_words=True)
    print(json.dumps({{"leavers": leavers, "ids": {{name: str(each.id) for name, each in cast.items()}},
                      "tokens": {{name: tokens.add(each, "faults") for name, each in cast.items()}}}}))
"""
MARK = re.compile(r"Zq\d+qZ", re.IGNORECASE)
STEPS_AT_ONCE = 2
MEAN_SECONDS_TO_A_KILL = 2
HURRY_EVERY = 5
VICTIMS = ["supervisor", "process", "crash", "postmaster", "backend", "keeper"]


def answer(request):
    """Slowly, so that kills land in the middle of replies and of distillation."""
    stage = next((STAGES[key] for key in (request.schema or {}).get("properties", {}) if key in STAGES), None)
    return slowly(json.dumps(NOTHING[stage]) if stage else "I will keep that in mind for you.")


class Installation:
    def __init__(self, folder, servers):
        self.folder, self.servers = folder, servers

    def kill(self, victim, chance):
        server = chance.choice(self.servers)
        if victim == "supervisor":
            server.kill()
            server.launch()
        elif victim in ("process", "crash"):
            # A crash inside llama.cpp ends the process by this signal.
            os.kill(server.child.pid, signal.SIGSEGV if victim == "crash" else signal.SIGKILL)
        else:
            postmaster = psutil.Process(int((self.folder / "postgres/postmaster.pid").read_text().split()[0]))
            backend = chance.choice(postmaster.children())
            {"postmaster": postmaster, "keeper": postmaster.parent(), "backend": backend}[victim].kill()

    def processes(self):
        """Those that have this data folder in their environment, or work in it."""
        found = psutil.process_iter(["environ", "cwd", "status"])
        return [
            each
            for each in found
            if each.info["status"] != psutil.STATUS_ZOMBIE
            and str(self.folder) in f"{(each.info['environ'] or {}).get('NATMEM_DATA_DIR')} {each.info['cwd']}"
        ]

    def await_health(self):
        eventually(lambda: self.servers[0].answers("/healthz") and self.rows("SELECT 1"), seconds=600)

    def rows(self, query):
        password = folders.load_secrets(self.folder)["owner_password"]
        address = {"host": str(cluster.Cluster(self.folder).host), "port": 5432, "dbname": cluster.DATABASE}
        address |= {"user": cluster.OWNER_ROLE, "password": password}
        with suppress(psycopg.OperationalError), psycopg.connect(**address) as connection:
            return connection.execute(query).fetchall()
        return None

    def hurry_jobs(self):
        """So that kills land in forming, notices and upkeep too, which otherwise wait minutes or hours."""
        self.rows("UPDATE jobs_job SET run_at = now() WHERE state = 'waiting' AND run_at > now() RETURNING id")

    def await_jobs(self):
        # Forming otherwise waits minutes for a conversation to go quiet.
        hurry = "UPDATE jobs_job SET run_at = now() WHERE state = 'waiting' AND space_id IS NOT NULL AND run_at > now()"
        left = f"WITH hurried AS ({hurry}) SELECT kind FROM jobs_job WHERE space_id IS NOT NULL AND state <> 'failed'"
        with suppress(AssertionError):
            eventually(lambda: time.sleep(0.5) or self.rows(left) == [], seconds=900)


def broken_promises(installation, workload, notices):
    def marks(query):
        return Counter(mark.upper() for (text,) in installation.rows(query) for mark in set(MARK.findall(text)))

    kept, sent, gone = ({mark.upper() for mark in each} for each in (workload.kept, workload.unsure, workload.gone))
    said = marks("SELECT text FROM memories_source WHERE kind = 'message' AND role = 'user'")
    indexed = marks("SELECT text FROM memories_record WHERE kind = 'utterance'")
    tables = installation.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    anywhere = marks(" UNION ALL ".join(f"SELECT t::text FROM {name} t WHERE t::text ~* 'zq'" for (name,) in tables))
    lineage = f"SELECT lineage FROM memories_record WHERE id = '{workload.fact}'"
    current = list(marks(f"SELECT text FROM memories_record WHERE status = 'active' AND lineage IN ({lineage})"))
    filed = marks("SELECT text FROM memories_source WHERE kind = 'attachment'")
    noted = marks("SELECT text FROM memories_record WHERE kind = 'fact' AND status = 'active'")
    found = {
        "reminders or items lost": [mark for mark in workload.noted if not noted[mark.upper()]],
        "notices sent twice": [notice for notice, times in Counter(notices).items() if times > 1],
        "attachments lost or duplicated": [mark for mark in workload.filed if filed[mark.upper()] != 1],
        "pages unread or read twice": installation.rows(
            "SELECT id FROM memories_source WHERE kind = 'document' AND regexp_count(text, 'Second') <> 1"
        ),
        "lost": [mark for mark in kept if not (said[mark] and indexed[mark])],
        "duplicated": [mark for mark in sent if said[mark] > 1 or indexed[mark] > 1],
        "learnt twice": installation.rows(
            "SELECT text FROM memories_record WHERE kind = 'fact' AND text ~* 'zq' GROUP BY text HAVING count(*) > 1"
        ),
        "came back": [mark for mark in gone if anywhere[mark]],
        "correction lost": []
        if [each.upper() in current for each in workload.wordings].count(True) == 1
        else [current],
        "stuck jobs": installation.rows("SELECT kind, state, error FROM jobs_job WHERE space_id IS NOT NULL"),
        "without a vector": installation.rows(
            "SELECT id FROM memories_record WHERE kind IN ('utterance', 'fact')"
            " AND id NOT IN (SELECT record_id FROM memories_vector_1)"
        ),
        "unexplained errors": workload.surprises,
    }
    return {promise: cases for promise, cases in found.items() if cases}


def run(folder, kills, seed, *, team=False, steps=STEPS, seconds=3600, report=lambda line: None):
    """Returns the broken promises, and the workload."""
    chance, deadline = random.Random(seed), time.monotonic() + seconds
    variables = {"NATMEM_DATA_DIR": str(folder), "NATMEM_CHAT_MODEL": "scripted"}
    with ExitStack() as stack:
        service = stack.enter_context(notice_service())
        script = CAST.format(leavers=1 + kills // 8, notices=service.url)
        shell = [sys.executable, Path(__file__).parents[2] / "manage.py", "shell", "-v0", "-c"]
        cast = subprocess.check_output([*shell, script], env=os.environ | variables)
        model = stack.enter_context(ScriptedServer())
        stack.callback(model.shutdown)
        model.chat.answer, variables["NATMEM_CHAT_URL"] = answer, model.url
        if team:
            variables["NATMEM_REDIS_URL"] = stack.enter_context(Redis()).url
        servers = [Natmem(role, **variables) for role in (["web", "worker"] if team else ["serve"])]
        installation = Installation(folder, [stack.enter_context(each) for each in servers])
        installation.await_health()
        with Workload(servers[0].url, json.loads(cast)) as workload:
            workload.begin(["correct", "tell", "delete", "chat"])
            workload.await_steps()
            victims = [victim for _ in range(kills) for victim in chance.sample(VICTIMS, len(VICTIMS))]
            for number, victim in enumerate(victims[:kills], 1):
                if time.monotonic() > deadline:
                    break
                if number % HURRY_EVERY == 0:
                    installation.hurry_jobs()
                workload.begin(chance.sample(steps, STEPS_AT_ONCE))
                time.sleep(chance.expovariate(1 / MEAN_SECONDS_TO_A_KILL))
                installation.kill(victim, chance)
                workload.kills = number
                time.sleep(0.3)
                installation.await_health()
                report(f"kill {number}: {victim}; acknowledged so far: {dict(workload.done)}")
        installation.await_jobs()
        broken = broken_promises(installation, workload, service.notices)
        workload.done["notices"] = len(service.notices) - 1
    with suppress(AssertionError):
        eventually(lambda: not installation.processes())
    return broken | ({"orphans": orphans} if (orphans := installation.processes()) else {}), workload
