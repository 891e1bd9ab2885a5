"""Reads an import's files into its stage, and counts what is new in them. It changes nothing."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from uuid import uuid4

from django.utils.translation import gettext as _

from accounts.models import Member, Project
from accounts.scope import member_scope
from imports import stage, storing
from imports.files import File, Walk
from imports.items import Conversation, LeftOut
from imports.readers.context import Context
from imports.storing.target import Plan, Target
from imports.tally import Tally
from imports.understood import SAMPLE, Census, Line, Understood

ITEMS_A_TRANSACTION = 500
Progress = Callable[[int], None]


@dataclass(frozen=True)
class Reading:
    left_out: Tally
    work: int
    understood: Understood
    # Some of it is plain text, which could be read in another way.
    has_text: bool


def read(files: Iterable[File], context: Context, path: Path, progress: Progress) -> Reading:
    """`progress` hears each second how many items were found."""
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
                progress(number)
        return Reading(tally, staged.finish(), census.result(context.member_name), walk.has_text)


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
