"""Reads a persona from a file, by its content: a character card as PNG or JSON, or natmem's YAML."""

import base64
import json

import yaml
from django.utils.translation import gettext as _

from accounts.errors import Refused
from memories.documents import decoded, is_binary
from personas import cards, pictures
from personas.models import Persona
from personas.sheet import Sheet

LARGEST_FILE = 30 * 1024 * 1024
LONGEST_YAML = 2_000_000


def read(data: bytes) -> Persona:
    """The persona is not saved."""
    if len(data) > LARGEST_FILE:
        raise Refused(_("The file is over the limit of 30 MB."))
    if not data.startswith(b"\x89PNG"):
        return _sheet(_decoded(data)).onto(Persona())
    image = pictures.load(data)
    chunks = {str(name).lower(): text for name, text in image.info.items() if isinstance(text, str)}
    if not (packed := chunks.get("ccv3") or chunks.get("chara")):
        raise Refused(_("This PNG holds no character card. Chat apps often strip it out: use the original file."))
    try:
        card = base64.b64decode(packed + "==")
    except ValueError:
        raise Refused(_("The character card in this PNG is not valid base64.")) from None
    return _sheet(_decoded(card)).onto(Persona(picture=pictures.avatar(image)))


def _decoded(data: bytes) -> str:
    if is_binary(text := decoded(data)):
        raise Refused(_("This file is neither text nor a PNG, so it holds no persona."))
    return text.strip()


def _sheet(text: str) -> Sheet:
    document = _json(text) if text.startswith(("{", "[")) else _yaml(text)
    if not isinstance(document, dict):
        raise Refused(_("This file holds no persona. Give a character card, or YAML as natmem exports it."))
    return (
        cards.read(document)
        if cards.is_card(document)
        else Sheet.read({k: v for k, v in document.items() if v is not None})
    )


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
    if len(text) > LONGEST_YAML:
        raise Refused(_("The YAML is over the limit of 2 million characters."))
    try:
        # A few aliases can expand into gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise Refused(_("The YAML has an alias (*). Put text that starts with * in quotes."))
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refused(
            _("The YAML is broken at line %(line)d: %(fault)s.") % {"line": line, "fault": error.problem}
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise Refused(_("The file is nested too deeply, or holds a value that cannot be read.")) from None
