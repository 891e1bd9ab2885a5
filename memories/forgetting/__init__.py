"""Forgetting follows the derivation edges: `trace` finds what must go, and `remove` removes it."""

from memories.forgetting.actions import forget, preview
from memories.forgetting.values import Fallout, Target

__all__ = ["Fallout", "Target", "forget", "preview"]
