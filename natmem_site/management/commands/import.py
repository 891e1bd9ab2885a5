import json
import sys
from argparse import ArgumentTypeError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import members, projects
from accounts.models import Member
from imports import actions, files, running
from imports.models import Import
from imports.storing.talk import RECENT
from imports.tally import COUNTED, Tally
from natmem_site.management.base import DatabaseCommand

State = Import.State


def days(text: str) -> actions.Distill:
    if text == "all":
        return "all"
    if not text.isdecimal() or not 0 < int(text) <= 36_500:
        raise ArgumentTypeError("give a number of days, or all")
    return int(text)


class Command(DatabaseCommand):
    help = "Import chat exports, memory lists or natmem's own export, from files, folders and ZIPs."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--user", required=True, metavar="NAME", help="the member who gets it, privately")
        add("--project", metavar="NAME", help="one of the member's projects; by default the personal one")
        add("--dry-run", action="store_true", help="show what would be imported, and change nothing")
        add("--json", action="store_true", help="end with the counts as one line of JSON")
        add("--distill", action="store_true", help=f"also form facts and episodes from the last {RECENT.days} days")
        add("--distill-days", type=days, metavar="DAYS", help="distil from this many days, or from all")
        add(
            "--dates",
            choices=["day-first", "month-first", "year-first"],
            default="",
            help="how to read a date like 01/02/2024",
        )
        add("--me", action="append", metavar="NAME", help="a speaker or account in the files that is the member")
        text_is = partial(parser.add_mutually_exclusive_group().add_argument, action="store_const", dest="read_as")
        text_is("--list", const="list", help="keep each line of plain text as a memory")
        text_is("--conversation", const="conversation", help="read plain text as “Name: text” lines")

    def handle(self, *, paths: list[Path], user: str, dry_run: bool, **options: Any) -> None:
        member = members.named(user)
        if missing := next((path for path in paths if not path.exists()), None):
            raise CommandError(f"{missing} does not exist.")
        project = projects.named(member, options["project"])
        run = actions.begin(member, project, options["dates"], options["read_as"] or "")
        try:
            run = self._read(member, run, paths)
            if run.state == State.READY and options["me"]:
                actions.answer(member, run, me=options["me"], here=True)
                running.read(member, actions.get(member, run.id), [])
                run = actions.get(member, run.id)
            self._show(run, with_sample=dry_run)
            if run.state == State.READY and not dry_run:
                self._describe(run.previewed, "Found")
                actions.start(member, run, options["distill_days"] or (RECENT.days if options["distill"] else None))
                run = self._store(member, run)
        finally:
            _drop_unless_started(member, actions.get(member, run.id))
        tally = run.previewed if run.state == State.READY else run.reported
        self._report(tally, run, member)
        if options["json"]:
            self.stdout.write(json.dumps(tally.model_dump(include={*COUNTED, "skipped", "failed"} - {"settings"})))
        if run.state not in (State.READY, State.DONE):
            raise CommandError(run.error or f"The import was {run.state} on its page.")
        if unreadable := tally.reasons("unreadable"):
            raise CommandError(f"{unreadable[0].names[0]}: {unreadable[0].reason}")

    def _read(self, member: Member, run: Import, paths: list[Path]) -> Import:
        actions.read_here(member, run, [path.resolve().name for path in paths])
        with suppress(running.Stopped):
            found = (file for path in paths for file in files.at(path))
            running.read(member, run, found, lambda count: self._progress(f"Reading: {count:,} found"))
        return actions.get(member, run.id)

    def _store(self, member: Member, run: Import) -> Import:
        """A running server takes slices too, and finishes the import if this command is killed."""
        with suppress(running.Stopped):
            while True:
                running.store_slice(member, run.id)
                run = actions.get(member, run.id)
                self._progress(f"Importing: {run.percent}%" + (f", {run.time_left} left" if run.time_left else ""))
        return actions.get(member, run.id)

    def _progress(self, line: str) -> None:
        if sys.stderr.isatty():
            sys.stderr.write(f"\r{line}\x1b[K\r")

    def _show(self, run: Import, *, with_sample: bool) -> None:
        self._progress("")
        shown = actions.shown(run)
        for speaker in shown.speakers:
            whose = ": the member's own words" if speaker.name in run.me else ""
            self.stdout.write(f"Speaker {_printable(speaker.name)} ({speaker.count:,}){whose}")
        if shown.speakers and not run.me:
            self.stdout.write("None of them counts as the member. --me NAME says which one does.")
        for line in shown.sample if with_sample else []:
            self.stdout.write(_printable(f"  {line.speaker or line.role}: {' '.join(line.text.split())}"))

    def _describe(self, tally: Tally, verb: str) -> None:
        self._progress("")
        counts = ", ".join(f"{name}: {number:,}" for name in COUNTED if (number := getattr(tally, name)))
        dates = f", from {tally.earliest:%Y-%m-%d} to {tally.latest:%Y-%m-%d}" if tally.earliest else ""
        self.stdout.write(f"{verb} {f'({counts}{dates})' if counts else 'nothing new'} in: {', '.join(tally.formats)}.")

    def _report(self, tally: Tally, run: Import, member: Member) -> None:
        if tally.is_usable:
            self._describe(tally, "Would import" if run.state == State.READY else "Imported")
        for left in tally.left_out:
            self.stdout.write(f"Left out ({left.count:,}): {left.reason}")
            for name in left.names[:10]:
                self.stdout.write(f"  {_printable(name)}")
        if run.state == State.READY and tally.messages:
            for flag, talk in (("--distill", tally.recent_talk), ("--distill-days all", tally.all_talk)):
                self.stdout.write(
                    f"{flag} would have the model read {talk.messages:,} messages, {talk.tokens:,} tokens."
                )
            self.stdout.write(
                f"It stays private to {member.name}. Import other people's chats only with their consent."
            )


def _drop_unless_started(member: Member, run: Import) -> None:
    if run.state in (State.RECEIVING, State.READING, State.READY):
        actions.cancel(member, run)
    if run.state in (State.RECEIVING, State.READING, State.READY, State.FAILED) and not run.done_work:
        actions.remove(member, run)


def _printable(name: str) -> str:
    """A title must not drive the terminal."""
    return "".join(filter(str.isprintable, name))
