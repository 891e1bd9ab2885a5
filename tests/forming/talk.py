"""Messages for the tests that need no database."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from memories.forming.values import ASSISTANT, Message
from memories.language.secrets import mask
from memories.language.voice import borrowed

# A Sunday.
NOW = datetime(2023, 5, 7, 12, tzinfo=UTC)


def talk(*texts):
    """Ana's messages, a minute apart. One that starts with "A: " is the assistant's."""
    messages = []
    for position, text in enumerate(texts):
        by_member = not text.startswith("A: ")
        text = mask(text.removeprefix("A: "))
        spans = borrowed(text, [message.text for message in messages if message.by_member]) if by_member else []
        time = NOW + timedelta(minutes=position)
        messages.append(
            Message(uuid4(), "Ana" if by_member else ASSISTANT, text, time, position, by_member, None, tuple(spans))
        )
    return messages
