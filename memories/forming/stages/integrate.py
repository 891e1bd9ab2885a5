"""Joins an episode to the earlier one that it continues, since a window's edge is not a story's."""

from collections.abc import Sequence
from datetime import timedelta

from pydantic import BaseModel, Field

from memories.forming.asking import Model
from memories.forming.guards.prose import faithful, narrates
from memories.forming.values import Episode
from memories.language.specifics import unsupported
from memories.language.words import share_found

NEAREST = 5
LONGEST_GAP = timedelta(days=7)
LONGEST_NARRATIVE = 1200


class Joining(BaseModel):
    continues: int
    narrative: str = Field(max_length=LONGEST_NARRATIVE)


def integrate(model: Model, episode: Episode, nearest: Sequence[Episode]) -> Episode:
    nearest = [earlier for earlier in nearest if _could_continue(episode, earlier)]
    while (
        nearest and model.engine.count_tokens(" ".join(e.narrative for e in nearest)) > model.engine.context_tokens / 3
    ):
        nearest.pop()
    if not nearest:
        return episode
    answer = model.ask("integrate", Joining, 1400, episode=episode, nearest=nearest)
    if not 1 <= answer.continues <= len(nearest):
        return episode
    earlier = nearest[answer.continues - 1]
    both = f"{earlier.narrative}\n{episode.narrative}"
    narrative = faithful(
        answer.narrative, f"{both}\n{earlier.began.date()} {episode.began.date()}", model.tally, narrates
    )
    # The earlier episode leaves recall, so the joined one must have lost nothing of either.
    if unsupported(both, narrative) or min(share_found(e.narrative, narrative) for e in (earlier, episode)) < 0.6:
        return episode
    began, ended = min(earlier.began, episode.began), max(earlier.ended, episode.ended)
    return Episode(earlier.cue or episode.cue, narrative, began, ended, earlier.id)


def _could_continue(episode: Episode, earlier: Episode) -> bool:
    return (
        max(episode.began - earlier.ended, earlier.began - episode.ended) <= LONGEST_GAP
        and len(episode.narrative) + len(earlier.narrative) <= LONGEST_NARRATIVE
        and share_found(episode.narrative, earlier.narrative) >= 0.2
    )
