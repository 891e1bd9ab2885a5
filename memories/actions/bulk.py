"""One action on several memories. Those that it does not fit are passed over."""

from collections.abc import Callable, Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import epochs
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import in_force
from memories.actions.correcting import restore, retract
from memories.actions.flags import pin, set_promise
from memories.models import Record

Action = Callable[[Member, Record], object]
ACTIONS: dict[str, Action] = {
    "pin": partial(pin, pinned=True),
    "unpin": partial(pin, pinned=False),
    "retract": retract,
    "restore": restore,
    **{f"promise_{state}": partial(set_promise, state=state) for state in Record.Promise.values},
}


def named(action: str) -> Action:
    if action not in ACTIONS:
        raise Refused(_("That action is not offered."))
    return ACTIONS[action]


@transaction.atomic
def apply(member: Member, records: Sequence[Record], action: Action) -> int:
    """How many it was done to. If it fits none, the reason is raised."""
    if len(records) > 1:
        # Taken together and in order, so that two of these cannot deadlock.
        epochs.advance({record.space_id for record in records} & in_force().space_ids)
    refusals = []
    for record in records:
        try:
            action(member, record)
        except Refused as refusal:
            refusals.append(refusal)
    if len(refusals) == len(records):
        raise refusals[0]
    return len(records) - len(refusals)
