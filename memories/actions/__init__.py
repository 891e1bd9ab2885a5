"""Every change that a person makes to memory.

An action trusts its caller to have come by the record rightly: a member through `get`, an admin inside a crossing.
"""

from memories.actions import events, learning, lists, moving, reminding, review, subjects
from memories.actions.access import get, get_all
from memories.actions.adding import add, remember
from memories.actions.correcting import Overtaken, correct, mark_untrue, restore, retract
from memories.actions.flags import pin, set_expiry, set_promise
from memories.actions.review import Choice, decide
from memories.actions.sharing import audiences, offered_audiences, share
from memories.forgetting import (
    NARRATIVES,
    SEEN,
    SUPPORT,
    Fallout,
    Held,
    Target,
    backups,
    cutting,
    forget,
    holds_in_force,
    naming,
    preview,
    remove,
    remove_rows,
    require_unheld,
    withholding,
)

__all__ = [
    "NARRATIVES",
    "SEEN",
    "SUPPORT",
    "Choice",
    "Fallout",
    "Held",
    "Overtaken",
    "Target",
    "add",
    "audiences",
    "backups",
    "correct",
    "cutting",
    "decide",
    "events",
    "forget",
    "get",
    "get_all",
    "holds_in_force",
    "learning",
    "lists",
    "mark_untrue",
    "moving",
    "naming",
    "offered_audiences",
    "pin",
    "preview",
    "remember",
    "reminding",
    "remove",
    "remove_rows",
    "require_unheld",
    "restore",
    "retract",
    "review",
    "set_expiry",
    "set_promise",
    "share",
    "subjects",
    "withholding",
]
