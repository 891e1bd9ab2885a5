"""A conversation as Markdown. Each message is a quotation, so that none can pass for a speaker's heading."""

import re
from collections.abc import Iterator

from django.http import HttpResponse

from accounts.models import Member
from accounts.pages import attachment
from accounts.scope import member_scope
from chat import attachments, conversations, messages, titles
from chat.models import Conversation
from memories.models import Source


def download(member: Member, conversation: Conversation) -> HttpResponse:
    with member_scope(member):
        title = titles.of(conversation)
        text = "\n\n".join([f"# {_label(title)}", *_parts(member, conversation)])
    return attachment(f"{text}\n", "text/markdown", title, "md")


def _parts(member: Member, conversation: Conversation) -> Iterator[str]:
    said = [message.source for message in messages.log_of(conversation) if message.source.text]
    files = attachments.of([source.id for source in said], with_text=True)
    persona = conversations.persona_of(member, conversation)
    for source in said:
        usual = source.author.name if source.author and source.role == Source.Role.USER else persona.name
        yield f"## {_label(source.speaker or usual)}, {source.said_at.astimezone(member.zone):%Y-%m-%d %H:%M}"
        yield _quoted(source.text)
        for file in files[source.id]:
            yield f"### 📎 {_label(file.source.speaker)}"
            yield _quoted(file.source.text)


def _label(name: str) -> str:
    return " ".join(name.split()).replace("<", "&lt;")


def _quoted(text: str) -> str:
    """Most viewers obey HTML, with which a text could close its own quotation."""
    lines = re.sub("(?i)<(?=/blockquote)", "&lt;", text).splitlines()
    return "\n".join(f"> {line}" if line else ">" for line in lines)
