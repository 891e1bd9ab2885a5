"""Adding to a list, ticking off, and sharing one: by a button, or by saying so."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, epochs, events, spaces
from accounts.errors import Refused
from accounts.models import Member, Project, Space
from accounts.scope import space_scope
from accounts.text import checked, checked_name
from memories.actions import sharing
from memories.actions.adding import through
from memories.language import lists as language
from memories.language.lists import Command
from memories.language.script import Span
from memories.language.voice import set_apart
from memories.ledger import lists
from memories.ledger.writing import write
from memories.models import Edge, Record, Source

Status = Record.Status
MOST_AT_ONCE = 200
# What imported talk put on a list this long ago has surely been dealt with.
STALE_AFTER = timedelta(days=30)


def add(member: Member, space: Space, name: str, text: str) -> list[Record]:
    """Items parted by commas or lines. One that is on the list already is not added again."""
    items = language.items_in(checked(text, _("The item"), language.LONGEST_MESSAGE))
    if not 0 < len(items) <= MOST_AT_ONCE or any(len(each) > language.LONGEST_ITEM for each in items):
        limits = {"most": MOST_AT_ONCE, "longest": language.LONGEST_ITEM}
        raise Refused(_("Add up to %(most)d items at once, each of up to %(longest)d characters.") % limits)
    with space_scope(space):
        epochs.hold([space.id])
        known = next(iter(lists.named(checked_name(name), [space.id])), None)
        title = known.title if known else language.title(name.strip())
        return [_put(member, space, title, each) for each in items if not _find(each, [known] if known else [], 2)]


@transaction.atomic
def tick(member: Member, item: Record, *, is_done: bool = True) -> None:
    """A shared item and the private one that it copies are ticked together, whoever does it."""
    owners = Space.objects.filter(member__in=[item.author_id], persona_id=None)
    with space_scope(item.space):
        versions = Record.objects.filter(lineage=item.lineage).values("id")
        edges = list(Edge.objects.filter(Q(child_id__in=versions) | Q(parent_id__in=versions), kind=Edge.Kind.COPY_OF))
        space_ids = {item.space_id, *(edge.child_space_id for edge in edges)}
        space_ids |= set(owners.values_list("id", flat=True) if edges and not item.space.member_id else ())
        with audit.crossing(space_ids, "share", member):
            epochs.hold(space_ids)
            if not lists.items().filter(id=item.id).exists():
                raise Refused(_("This is no longer on a list."))
            linked = Record.objects.filter(id__in=[each for edge in edges for each in (edge.child_id, edge.parent_id)])
            twins = lists.items().filter(Q(id=item.id) | Q(lineage__in=linked.values("lineage")))
            status = Status.SUPERSEDED if is_done else Status.ACTIVE
            for space_id in set(twins.values_list("space_id", flat=True)):
                events.memory_changed(space_id)
            twins.exclude(status=status).update(status=status, status_changed_at=timezone.now(), review="")
            audit.record("memory.tick", member, item.id, on=is_done)


@transaction.atomic
def share(member: Member, chosen: lists.List, project: Project) -> None:
    """Its open items, and from then on whatever anyone adds to it."""
    if not chosen.open:
        raise Refused(_("Put something on the list first."))
    for item in chosen.open:
        sharing.share(member, item, project)


def obey(member: Member, space: Space, source: Source) -> None:
    """Carries out the commands in a message."""
    if not (commands := commands_in(source)):
        return
    reach = spaces.reach(member, space)
    # A persona's own memory may be fiction, and a transcript's speakers are not the member.
    is_private = space.persona_id or source.speaker not in ("", member.name) or member.client_asks_first
    with reach.scope():
        for command in commands:
            known = lists.every([space.id] if is_private else reach.reads)
            (_add_said if command.verb == "add" else _tick_said)(member, space, source, command, known)
        if language.say_it_all(commands, source.text) and touched_by(source):
            # A model would only make more facts of the same words.
            Source.objects.filter(id=source.id).update(read_by=Source.Reader.MODEL)


def commands_in(source: Source) -> list[Command]:
    if source.role != Source.Role.USER or (source.fingerprint and source.said_at < source.created_at - STALE_AFTER):
        return []
    commands = language.commands(source.text)
    pasted = set_apart(source.text) if commands else []
    return [each for each in commands if not any(start <= each.span[0] < end for start, end in pasted)]


def touched_by(source: Source) -> list[Record]:
    """The items that it added or ticked off, in the spaces in force."""
    edges = Edge.objects.filter(kind__in=[Edge.Kind.MADE_FROM, Edge.Kind.CHANGED_BY], parent_id=source.id)
    listed = Record.objects.filter(category=Record.Category.LIST, id__in=edges.values("child_id"))
    return list(listed.order_by("created_at"))


def _add_said(member: Member, space: Space, source: Source, command: Command, known: Sequence[lists.List]) -> None:
    alike = lists.among(known, command.name)
    if not (command.name or alike):
        return
    own = next((each for each in alike if each.space == space), None)
    shared = None if own and own.open else next((each for each in alike if _may_join(member, each, command)), None)
    title = (shared or own or alike[0]).title if alike else language.title(command.name)
    said = {name: getattr(source, name) for name in ("said_at", "speaker", "conversation_id")}
    for span in command.items:
        words = source.text[slice(*span)]
        if same := _find(words, list(filter(None, [shared or own])), 2):
            if same[0].space == space:
                _link(Edge.Kind.MADE_FROM, same[0], source, span)
            continue
        item = _put(member, space, title, words, **said)
        _link(Edge.Kind.MADE_FROM, item, source, span)
        if shared and space.member_id:
            sharing.share(member, item, shared.space.project)


def _may_join(member: Member, other: lists.List, command: Command) -> bool:
    """A teammate's having shared a to-do list does not make "my to-do list" public."""
    return other.is_shared and (not command.is_own or lists.begun_by(other) == member.id)


def _tick_said(member: Member, space: Space, source: Source, command: Command, known: Sequence[lists.List]) -> None:
    among = lists.among(known, command.name) if command.name or command.verb == "clear" else known
    if command.verb == "clear":
        among = [each for each in among if not each.is_shared or _may_join(member, each, command)]
        done = [(item, command.span) for each in among for item in each.open]
    else:
        done = [(item, span) for span in command.items for item in _meant(source.text[slice(*span)], among)]
    for item, span in done:
        if item.said_at <= source.said_at and not member.client_asks_first:
            tick(member, item)
            _link(Edge.Kind.CHANGED_BY, item, source, span)


def _meant(words: str, among: Sequence[lists.List]) -> list[Record]:
    """Of "oat milk" and "cow's milk", "the milk" is neither."""
    partly = _find(words, among, 1)
    return _find(words, among, 2) or partly * (len(partly) == 1)


def _find(words: str, among: Sequence[lists.List], likeness: int) -> list[Record]:
    return [item for each in among for item in each.open if language.likeness(words, lists.words_of(item)) == likeness]


def _put(member: Member, space: Space, title: str, words: str, **said: Any) -> Record:
    fields = {"category": Record.Category.LIST, "attribute": title, "value": words, **said, **through(member)}
    item = write(member, Record(space=space, author=member, text=language.sentence(words, title), **fields))
    audit.record("memory.add", member, item.id)
    return item


def _link(kind: Edge.Kind, item: Record, source: Source, span: Span) -> None:
    edge = Edge(kind=kind, child_id=item.id, child_space_id=item.space_id, parent_id=source.id)
    edge.start, edge.end = span
    Edge.objects.bulk_create([edge], ignore_conflicts=True)
