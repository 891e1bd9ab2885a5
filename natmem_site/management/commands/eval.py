import json
import secrets
import sys
from argparse import SUPPRESS
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import members
from inference.engines import ChatEngine, ModelError
from memories.index import models
from natmem_site.management.base import NatmemCommand
from operations import database
from operations.evaluation import exams, report, scratch
from operations.evaluation.sitting import WAYS, Result, Sitting


class Command(NatmemCommand):
    help = "Measure how well your model remembers, in a scratch database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="exams; by default, the bundled set")
        parser.add_argument("--memory", action="append", choices=WAYS, help="a way of remembering; by default, all")
        parser.add_argument(
            "--json", action="store_true", help="print every figure, reply and fact as one line of JSON"
        )
        parser.add_argument("--in-scratch", action="store_true", help=SUPPRESS)

    def handle(self, *, files: list[Path], memory: list[str] | None, in_scratch: bool, **options: Any) -> None:
        worlds = exams.read(files or exams.BUNDLED)
        if not in_scratch:
            sys.exit(scratch.run_apart(["eval", "--in-scratch", *sys.argv[2:]]))
        results = {way: Result() for way in WAYS if way in (memory or WAYS)}
        with database.opened():
            try:
                models().reranker(wait=True)
                embedder, engine = models().embedder(wait=True), models().chat(wait=True)
                self._sit(worlds, results, engine)
            except ModelError as error:
                raise CommandError(str(error)) from None
        if options["json"]:
            ways = {way: {"figures": report.figures(way, r), **vars(r)} for way, r in results.items()}
            whole = {"chat_model": engine.name, "embedder": embedder.name, "memory": ways}
            self.stdout.write(json.dumps(whole, ensure_ascii=False, default=asdict))
            return
        self.stdout.write(f"\n{engine.name} with {embedder.name}\n\n{report.table(results)}")
        if engine.is_starter:
            self.stdout.write(
                "\nThis is the starter model. All that it proposes awaits review, so none of it was used."
            )

    def _sit(self, worlds: list[exams.World], results: dict[str, Result], engine: ChatEngine) -> None:
        member = members.add_to_named_workspace(None, "Robin", secrets.token_urlsafe())
        for world in worlds:
            for way, result in results.items():
                title = f"{world.id}, {report.TITLES[way]}"
                print(title, end="", file=sys.stderr, flush=True)
                Sitting(member, world, way, engine).sit(result, partial(_show_progress, title))
                print(file=sys.stderr)


def _show_progress(title: str, step: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{title}: {step}\033[K", end="", file=sys.stderr, flush=True)
