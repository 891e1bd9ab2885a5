"""Finds the replies and titles of a conversation that repeat lost words.

In doubt a reply is an echo: a withdrawn reply can still be read in its log, and a missed one could be recalled.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memories import requests
from memories.forgetting import marks
from memories.models import Source


@dataclass
class Sight:
    """What one reply's prompt held of the lost records."""

    marks: set[str] = field(default_factory=set)
    # All the marks of each record that was its evidence. Having them all, "Yes, you are vegan" is an echo.
    statements: list[set[str]] = field(default_factory=list)


def in_log(
    log: Sequence[Source], lost: Mapping[UUID, set[str]], sights: Mapping[UUID, Sight], deleted: Mapping[UUID, Source]
) -> Iterator[tuple[Source, set[str]]]:
    """Each echo, with the marks that it repeats. `log` has one conversation's messages in order, then its title.

    A reply sees the records that it was shown, and the messages before it. Words that a member still has on record
    in the conversation are no secret there.
    """
    visible: set[str] = set()
    still_said: set[str] = set()
    for source, following in zip(log, [*log[1:], None], strict=True):
        is_reply = source.role == Source.Role.ASSISTANT or source.kind == Source.Kind.TITLE
        if source.id not in deleted and (is_reply or _asks_to_forget(source)):
            # A request to forget often spells out what the offer under it then lists.
            sight = sights.get((source if is_reply else following or source).id) or Sight()
            found = marks.found_in(source.text) if visible or sight.marks else set()
            repeated = found & visible | found & sight.marks
            restates = any(statement <= found for statement in sight.statements)
            if repeated - still_said or (repeated and restates) or _opens_like_a_lost_one(source, log, lost):
                visible |= repeated
                yield source, repeated
        elif not is_reply and source.id not in lost and source.state == Source.State.LIVE:
            still_said |= marks.words(source.text)
        visible |= lost.get(source.id, set())


def _asks_to_forget(source: Source) -> bool:
    return source.off_record and bool(requests.to_forget(source.text))


def _opens_like_a_lost_one(title: Source, log: Sequence[Source], lost: Mapping[UUID, set[str]]) -> bool:
    """A first title is a message's first words, however plain they are."""
    if title.kind != Source.Kind.TITLE or not (opening := title.text.rstrip("…")):
        return False
    return any(" ".join(each.text[:2000].split()).startswith(opening) for each in log[:-1] if each.id in lost)
