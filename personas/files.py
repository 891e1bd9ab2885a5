"""Reads a persona from a file, in a process of its own."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from accounts.errors import Refused
from accounts.pages import attachment
from jobs import apart
from personas import parsing, pictures
from personas.models import Persona
from personas.sheet import Sheet

LARGEST_FILE = 30 * 1024 * 1024


def read(data: bytes) -> Persona:
    """The persona is not saved."""
    if len(data) > LARGEST_FILE:
        raise Refused(_("The file is over the limit of 30 MB."))
    [parsed] = apart.results(parsing.parse, data, cap=pictures.READING)
    return persona_of(*parsed)


def persona_of(fields: dict[str, Any], picture: str) -> Persona:
    return Sheet.read(fields).onto(Persona(picture=bytes.fromhex(picture)))


def download(persona: Persona) -> HttpResponse:
    return attachment(Sheet.read(persona).to_yaml(), "application/yaml", persona.name, "yaml")
