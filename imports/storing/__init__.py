"""Judges what is new in an item. The preview and the import ask the same question, so they agree."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _

from imports.items import Item, LeftOut
from imports.storing import belongings, evidence, records, talk
from imports.storing.target import Plan, Target
from imports.tally import Tally

PLANNERS: dict[str, Callable[[Any, Target], Plan | LeftOut]] = {
    "conversation": talk.plan,
    "fact": records.plan_fact,
    "memory": records.plan_memory,
    "evidence": evidence.plan,
    "document": belongings.plan_document,
    "attachment": belongings.plan_attachment,
    "persona": belongings.plan_persona,
    "settings": belongings.plan_settings,
}


def plan(item: Item | LeftOut, target: Target) -> Plan | LeftOut:
    return item if isinstance(item, LeftOut) else PLANNERS[item.type](item, target)


def count(outcome: Plan | LeftOut, tally: Tally) -> None:
    if isinstance(outcome, LeftOut):
        tally.leave_out(outcome)
        return
    tally.add(outcome.new)
    for reason, number in (
        (
            _("The message was deleted here, and stays so. The rest of its conversation came in."),
            outcome.forgotten_messages,
        ),
        (_("The message is already here. What is new in its conversation came in."), outcome.known_messages),
    ):
        if number:
            tally.leave_out(LeftOut(reason=reason, outcome="known", is_memory=True, count=number))
