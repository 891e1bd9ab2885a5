"""What runs in the reader's process. A file is known by its content: a character card as PNG or JSON, or YAML."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

import yaml
from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents import decoded, is_binary
from personas import cards, pictures

LONGEST_YAML = 2_000_000
# The time that YAML takes grows with the square of this. A persona needs four levels.
DEEPEST_YAML = 50


def parse(data: bytes) -> Iterator[tuple[dict[str, Any], str]]:
    """Once: the sheet's fields, and the avatar in hexadecimal."""
    if not data.startswith(b"\x89PNG"):
        yield _fields(_decoded(data)), ""
        return
    image = pictures.opened(data)
    # Drawn first, since the card can lie behind the pixels.
    picture = pictures.drawn(image)
    chunks = {str(name).lower(): text for name, text in image.info.items() if isinstance(text, str)}
    if not (packed := chunks.get("ccv3") or chunks.get("chara")):
        raise Refused(_("This PNG holds no character card. Chat apps often strip it out: use the original file."))
    try:
        card = base64.b64decode(packed + "==")
    except ValueError:
        raise Refused(_("The character card in this PNG is not valid base64.")) from None
    yield _fields(_decoded(card)), picture.hex()


def _decoded(data: bytes) -> str:
    if is_binary(text := decoded(data)):
        raise Refused(_("This file is neither text nor a PNG, so it holds no persona."))
    # As it is copied from a chat with the model that wrote it.
    fenced = re.fullmatch(r"```\w*\n(.*)\n```", text := text.strip(), re.S)
    return fenced[1].strip() if fenced else text


def _fields(text: str) -> dict[str, Any]:
    document = _json(text) if text.startswith(("{", "[")) else _yaml(text)
    if not isinstance(document, dict):
        raise Refused(_("This file holds no persona. Give a character card, or YAML as natmem exports it."))
    if cards.is_card(document):
        return cards.fields(document)
    _check_length(text)
    # YAML also has dates and sets, and the server is sent JSON.
    plain = json.loads(json.dumps(document, default=str, skipkeys=True))
    return {name: value for name, value in plain.items() if value is not None}


def _check_length(text: str) -> None:
    if len(text) > LONGEST_YAML:
        raise Refused(_("The YAML is over the limit of 2 million characters."))


def _json(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Refused(
            _("The JSON is broken at line %(line)d: %(fault)s.") % {"line": error.lineno, "fault": error.msg}
        ) from None
    except (RecursionError, ValueError):
        raise Refused(_("The file is nested too deeply, or holds a value that cannot be read.")) from None


def _yaml(text: str) -> object:
    _check_length(text)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):
            # A few aliases can expand into gigabytes.
            if isinstance(event, yaml.AliasEvent):
                raise Refused(_("The YAML has an alias (*). Put text that starts with * in quotes."))
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_YAML:
                raise RecursionError
        return yaml.load(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refused(
            _("The YAML is broken at line %(line)d: %(fault)s.") % {"line": line, "fault": error.problem}
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise Refused(_("The file is nested too deeply, or holds a value that cannot be read.")) from None
