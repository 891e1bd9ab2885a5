"""The one way to delete. `trace` follows the edges to all that must go, and `removal` checks holds and removes it."""

from memories.forgetting import backups, cutting, naming, withholding
from memories.forgetting.acts import forget, preview
from memories.forgetting.holders import repeats_of
from memories.forgetting.holds import NARRATIVES, Held, holds_in_force, require_unheld
from memories.forgetting.removal import remove, remove_rows
from memories.forgetting.trace import SEEN, SUPPORT
from memories.forgetting.values import Fallout, Target

__all__ = [
    "NARRATIVES",
    "SEEN",
    "SUPPORT",
    "Fallout",
    "Held",
    "Target",
    "backups",
    "cutting",
    "forget",
    "holds_in_force",
    "naming",
    "preview",
    "remove",
    "remove_rows",
    "repeats_of",
    "require_unheld",
    "withholding",
]
