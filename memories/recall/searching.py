"""The search box: by meaning and by words, over facts, talk and documents, in all of a member's projects."""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils import timezone

from accounts import projects, spaces
from accounts.models import Member
from accounts.scope import in_force, member_scope
from memories.index.search import holders
from memories.language.search_terms import terms, words
from memories.models import Record
from memories.recall.pipeline import ranked
from memories.recall.values import Question

MOST_FOUND = 15
# A share of the search's words, and a likeness on the scale where an answer has 1.
LEAST_WORDS, LEAST_MEANING = 0.5, 0.8
MISSPELT_LENGTHS = range(5, 21)
MOST_CORRECTED = 3


@dataclass(frozen=True)
class Found:
    records: Sequence[Record] = ()
    # The search with its slips of the finger mended, if that was looked for too.
    respelt: str = ""


def search(member: Member, text: str) -> Found:
    """Opens its own scopes."""
    if not text.strip():
        return Found()
    with member_scope(member):
        reach = spaces.Reach(spaces.own_space(member, projects.get(member)), in_force().space_ids)
        respelt = _respelt(text)
    ids = [
        hit.entry.id
        for each in filter(None, [respelt, text])
        for hit in ranked(Question(each, member, reach, timezone.now(), is_search=True))[1].hits[:MOST_FOUND]
        if hit.words >= LEAST_WORDS or hit.meaning >= LEAST_MEANING
    ]
    with reach.scope():
        records = Record.objects.select_related("space__project", "author").in_bulk(ids)
    return Found([records[each] for each in dict.fromkeys(ids) if each in records][:MOST_FOUND], respelt)


def _respelt(text: str) -> str:
    """A word that no record holds becomes the commonest that is one edit away (after Norvig, 2007)."""
    typed = [word for word in words(text) if word.isascii() and word.isalpha() and len(word) in MISSPELT_LENGTHS]
    held, mended = holders(terms(" ".join(typed))), text.casefold()
    for word in [word for word in typed if not held[terms(word)[0]]][:MOST_CORRECTED]:
        edits = {edit: found[0] for edit in sorted(_edits(word), key=len) if (found := terms(edit))}
        counts = holders(set(edits.values()))
        best = max(edits, key=lambda edit: counts[edits[edit]])
        mended = mended.replace(word, best) if counts[edits[best]] else mended
    return mended if mended != text.casefold() else ""


def _edits(word: str) -> Iterator[str]:
    for start, rest in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        yield from (start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:])
        yield from (start + letter + end for letter in string.ascii_lowercase for end in (rest, rest[1:]))
