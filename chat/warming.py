"""Has the model read a prompt's stable part while the member is still typing."""

from contextlib import suppress

from django.http import Http404

from accounts.models import Member
from chat import prompt
from chat.models import Conversation
from inference.engines import ModelError
from memories.index import models


def warm(member: Member, conversation: Conversation, position: int | None = None) -> None:
    """For the message at that position, or else the next. The conversation need not be saved."""
    with suppress(Http404, ModelError):
        if (engine := models().chat()).is_local:
            stable = prompt.stable_part(member, conversation, engine, position or conversation.next_position)
            engine.prepare(stable.turns, stable.tenant)
