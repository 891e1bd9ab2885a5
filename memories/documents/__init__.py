"""Reads files into passages."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from memories.documents import formats
from memories.documents.decoding import as_text, decoded, is_binary, storable, without_colours
from memories.documents.sections import Section

if TYPE_CHECKING:
    from memories.documents import library, writing

__all__ = ["Section", "as_text", "decoded", "formats", "is_binary", "library", "storable", "without_colours", "writing"]


def __getattr__(name: str) -> ModuleType:
    """These two need the database's models, and a reader's process, which has none, imports this package too."""
    if name not in ("library", "writing"):
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
