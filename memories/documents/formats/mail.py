"""An e-mail with its attachments, or a web page that was saved as one (MHTML)."""

import email
import email.policy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from accounts.errors import Refused
from memories.documents.decoding import decoded
from memories.documents.formats import html, inside
from memories.documents.sections import LONGEST_HEADING, Section

HEADERS = ("From", "To", "Cc", "Date", "Subject")


def parts(data: bytes) -> Iterator[Section]:
    message: Any = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    is_page = "Snapshot-Content-Location" in message or (
        message.get_content_type() == "multipart/related" and "To" not in message
    )
    return _body(message.get_body(("html", "plain"))) if is_page else _mail(message)


def _mail(message: Any) -> Iterator[Section]:
    subject = str(message["Subject"] or "")[:LONGEST_HEADING]
    top = "\n".join(f"{name}: {message[name]}" for name in HEADERS if message[name])
    first, *rest = [*_content(message)] or [Section("")]
    for section in [Section(top), first, *rest]:
        yield replace(section, heading=section.heading or subject)


def _content(part: Any) -> Iterator[Section]:
    """Apple's Mail goes on with the text after an attachment, so there can be several bodies."""
    kind = part.get_content_type()
    if kind == "message/rfc822":
        yield from _mail(part.get_payload(0))
    elif kind == "multipart/alternative" and part.is_multipart():
        # The last is the richest.
        shown = [each for each in part.iter_parts() if each.is_multipart() or each.get_content_subtype() == "html"]
        yield from _content((shown or part.get_payload()[:1])[-1])
    elif part.is_multipart():
        for each in part.iter_parts():
            yield from _content(each)
    elif kind in ("text/plain", "text/html") and not part.get_filename():
        yield from _body(part)
    elif part.get_filename() and not (part["Content-ID"] and kind.startswith("image/") and not part.is_attachment()):
        yield from _attachment(part.get_filename(), part.get_payload(decode=True))


def _body(part: Any) -> Iterator[Section]:
    if part is not None:
        data, declared = part.get_payload(decode=True), part.get_content_charset()
        is_html = part.get_content_subtype() == "html"
        yield from html.parts(data, declared) if is_html else [Section(decoded(data, declared))]


def _attachment(name: str, data: bytes) -> Iterator[Section]:
    """What cannot be read is said to be so, in words that go into prompts."""
    try:
        found = list(inside.parts(name, data))
    except Refused:
        found = []
    sections = [each for each in found if isinstance(each, Section) and each.text.strip()]
    for section in sections:
        yield replace(section, heading=" › ".join(filter(None, [name[:LONGEST_HEADING], section.heading])))
    if not sections or any(isinstance(each, inside.PicturePage) for each in found):
        yield Section(f"[The attachment {name} was not read{' whole' * bool(sections)}. Add it by itself.]")
