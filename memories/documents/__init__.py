"""Reads files into passages."""

from memories.documents import formats, library, writing
from memories.documents.decoding import as_text, is_binary, storable, without_colours
from memories.documents.sections import Section

__all__ = ["Section", "as_text", "formats", "is_binary", "library", "storable", "without_colours", "writing"]
