"""Turning talk into facts, episodes and summaries. The model proposes, and code decides."""

from memories.forming import rebuild, rereading, summaries, trust
from memories.forming.asking import Model

__all__ = ["Model", "rebuild", "rereading", "summaries", "trust"]
