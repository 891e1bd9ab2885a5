"""Takes out of a waiting import's files whatever it no longer needs, so that they keep no words that were deleted."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

from django.http import Http404

from accounts import projects
from accounts.models import Member
from accounts.scope import member_scope
from imports import fingerprints, stage, storing, survey, understood, uploads
from imports.items import Conversation, Item, LeftOut
from imports.models import Import
from imports.storing.target import Target, already_here

State = Import.State
STAGED = (State.READY, State.RUNNING, State.PAUSED)
Change = tuple[int, Item | LeftOut]


def thin(member: Member, run: Import) -> None:
    """The import can go on meanwhile, or end. The stage is changed in one step, and only if it is still the same."""
    path, draft = uploads.stage_path(run), uploads.folder(run) / "thinned.sqlite"
    with suppress(Http404, FileNotFoundError, sqlite3.OperationalError):
        made_at = path.stat().st_mtime_ns
        with stage.opened(path) as staged, stage.created(draft) as thinned:
            has_changed = thinned.copy(staged, _changes(member, run, staged))
        with member_scope(member):
            current = Import.objects.select_for_update(no_key=True).filter(id=run.id, state__in=STAGED)
            if has_changed and current.first() and path.stat().st_mtime_ns == made_at:
                _drop_the_rest(run)
                current.update(can_reread=False)
                draft.replace(path)
    draft.unlink(missing_ok=True)


def _drop_the_rest(run: Import) -> None:
    """The preview's excerpts, and a text that was kept in case it should be read in another way."""
    shown = understood.load(uploads.understood_path(run))
    shown.sample = []
    for speaker in shown.speakers:
        speaker.first_words = ""
    shown.save(uploads.understood_path(run))
    uploads.remove_files(run)


def _changes(member: Member, run: Import, staged: stage.Stage) -> Iterator[Change]:
    done = 0 if run.state == State.READY else run.position
    me = {*run.me, understood.load(uploads.understood_path(run)).only_account}
    positions = count(1)
    while True:
        with member_scope(member):
            target = Target(member, projects.get(member, run.project_id), staged, run.id, me=me)
            for position in islice(positions, survey.ITEMS_A_TRANSACTION):
                if not (found := staged.at(position)):
                    return
                if isinstance(item := found[0], LeftOut):
                    continue
                if position <= done and position not in run.retries:
                    yield position, already_here(is_memory=True)
                elif rest := _without_the_known(item, target):
                    yield position, rest


def _without_the_known(item: Item, target: Target) -> Item | LeftOut | None:
    """What is here already could be forgotten in part, so it goes too. None if all of it is new."""
    outcome = storing.plan(item.model_copy(deep=True), target)
    if isinstance(outcome, LeftOut):
        return outcome if outcome.outcome == "known" else None
    if not isinstance(item, Conversation) or set(outcome.old_messages) <= set(item.emptied):
        return None
    item.marks, item.emptied, item.title = fingerprints.marks(item), list(outcome.old_messages), ""
    for at in item.emptied:
        # Where a format has no ids, one is made of the words.
        item.messages[at].text, item.messages[at].id = "", item.messages[at].id if item.place else ""
    return item
