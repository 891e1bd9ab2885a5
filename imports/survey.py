"""Reads an import's files into its stage, and counts what is new in them. It changes nothing."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from uuid import uuid4

from django.utils.translation import gettext as _
from pydantic import BaseModel

from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import member_scope
from imports import stage, storing
from imports.files import File, Walk, weight
from imports.items import Conversation, LeftOut
from imports.readers.context import Context
from imports.storing.target import Plan, Target
from imports.tally import Tally
from imports.understood import SAMPLE, Census, Line, Understood
from jobs import apart

ITEMS_A_TRANSACTION = 500
# So few bytes can take neither time nor memory, and a process takes seconds to start.
READ_IN_PLACE = 20_000
MOST_MEGABYTES = 1500
SECONDS, SECONDS_A_MEGABYTE = 60, 10
Progress = Callable[[int], None]


class Reading(BaseModel):
    left_out: Tally = Tally()
    work: int = 0
    understood: Understood = Understood()
    # Some of it is plain text, which could be read in another way.
    has_text: bool = False


def read(files: Iterable[File], context: Context, path: Path, progress: Progress) -> Reading:
    """`progress` hears each second how many items were found."""
    files = list(files)
    size = sum(map(weight, files))
    cap = apart.Cap(MOST_MEGABYTES, SECONDS + SECONDS_A_MEGABYTE * size // 10**6)
    is_small, task = size <= READ_IN_PLACE, (files, context, path)
    try:
        for result in _staging(*task) if is_small else apart.results(_staging, *task, cap=cap, with_apps=True):
            if isinstance(result, int):
                progress(result)
    except Refused as refusal:
        with stage.created(path) as staged:
            staged.finish()
        nothing = Reading()
        nothing.left_out.leave_out(LeftOut(reason=str(refusal), name=files[0].name, outcome="unreadable"))
        return nothing
    return Reading.model_validate(result)


def _staging(files: list[File], context: Context, path: Path) -> Iterator[int | dict[str, object]]:
    """Counts of the items so far, and last the Reading."""
    try:
        yield from _stage_all(files, context, path)
    except sqlite3.Error:
        raise Refused(
            _("The disk is full, or the uploaded file is gone. Import it again: nothing comes twice.")
        ) from None


def _stage_all(files: list[File], context: Context, path: Path) -> Iterator[int | dict[str, object]]:
    tally, census, walk, told_at = Tally(), Census(), Walk(context, path.parent), time.monotonic()
    with stage.created(path) as staged:
        for number, (format, item) in enumerate((found for file in files for found in walk.read(file)), 1):
            if format and format not in tally.formats:
                tally.formats.append(format)
            if isinstance(item, LeftOut):
                tally.leave_out(item)
            elif staged.add(item):
                census.note(item)
            else:
                reason = _("It is in the files twice, and comes in once.")
                tally.leave_out(LeftOut(reason=reason, is_memory=not isinstance(item, Conversation)))
            if time.monotonic() > told_at + 1:
                told_at = time.monotonic()
                yield number
        work, understood = staged.finish(), census.result(context.member_name)
    yield Reading(left_out=tally, work=work, understood=understood, has_text=walk.has_text).model_dump(mode="json")


def preview(
    member: Member, project: Project, path: Path, left_out: Tally, me: Collection[str]
) -> tuple[Tally, list[Line]]:
    """What is new, and its first lines."""
    tally, sample = left_out.model_copy(deep=True), list[Line]()
    with stage.opened(path) as staged:
        positions = count(1)
        while True:
            with member_scope(member):
                target = Target(member, project, staged, uuid4(), me=me)
                for position in islice(positions, ITEMS_A_TRANSACTION):
                    if not (found := staged.at(position)):
                        return tally, sample[:SAMPLE]
                    storing.count(outcome := storing.plan(found[0], target), tally)
                    if isinstance(outcome, Plan) and len(sample) < SAMPLE:
                        sample += outcome.sample()


def why_unusable(tally: Tally) -> str:
    causes = tally.reasons("unreadable") or tally.reasons("failed", "skipped") or tally.left_out
    if not causes:
        return _("The file holds no conversations or memories.")
    return f"{causes[0].names[0]}: {causes[0].reason}" if causes[0].names else causes[0].reason
