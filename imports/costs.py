"""What distilling will cost, said beforehand."""

from datetime import timedelta

from imports.tally import Talk
from inference.engines import ModelError
from memories.index import models

# By forming mode, how many times as long as one reading it takes: the talk is read at several stages, beside their
# instructions, and writing is slower than reading. A guess from the stages, so the page says "roughly".
READINGS = {"full": 10, "direct": 4, "rules": 0}


def time_to_distill(talk: Talk) -> timedelta | None:
    """None while there is no model, and on a model server, whose speed natmem does not know."""
    try:
        speed = getattr(models().chat(), "reading_speed", None)
    except ModelError:
        return None
    return timedelta(seconds=talk.tokens * READINGS[models().plan().forming] / speed) if speed else None
