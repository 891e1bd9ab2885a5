"""A persona's sheet: all that the editor, the API, YAML and character cards can say about one."""

from typing import Any, Self

import yaml
from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from accounts.errors import Refused
from accounts.text import LONGEST_NAME, checked
from personas.models import Persona

LONGEST_PART = 100_000
MOST_LORE = 5000


class Lore(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    keys: list[str] = Field([], max_length=200)
    text: str = Field(max_length=LONGEST_PART)
    always: bool = False


class Sheet(BaseModel):
    model_config = ConfigDict(
        extra="forbid", from_attributes=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    emoji: str = Field("", max_length=16)
    identity: str = Field("", max_length=LONGEST_PART)
    tone: str = Field("", max_length=LONGEST_PART)
    boundaries: str = Field("", max_length=LONGEST_PART)
    greeting: str = Field("", max_length=LONGEST_PART)
    examples: str = Field("", max_length=LONGEST_PART)
    most_records: int = Field(10, ge=1, le=50)
    budget: int = Field(1000, ge=100, le=8000)
    with_profile: bool = True
    with_earlier_values: bool = True
    own_memory: bool = False
    lore: list[Lore] = Field([], max_length=MOST_LORE)

    @classmethod
    def read(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise Refused(
                _("The persona's “%(field)s” is wrong: %(fault)s.") % {"field": where, "fault": _plainly(fault)}
            ) from None

    def onto(self, persona: Persona) -> Persona:
        for name, value in self.model_dump().items():
            setattr(persona, name, value.replace("\r\n", "\n") if isinstance(value, str) else value)
        parts = [value for value in self.model_dump().values() if isinstance(value, str)]
        for text in [*parts, *(each for entry in self.lore for each in (entry.text, *entry.keys))]:
            checked(text, _("The persona"), LONGEST_PART, may_be_empty=True)
        return persona

    def to_yaml(self) -> str:
        return yaml.dump(self.model_dump(), Dumper=_BlockDumper, allow_unicode=True, sort_keys=False, width=100)


def _plainly(fault: Any) -> str:
    """Pydantic speaks only English, and of types."""
    limit = {"limit": next(iter(fault.get("ctx", {}).values()), "")}
    match fault["type"]:
        case "missing" | "string_too_short":
            return _("it is missing")
        case "extra_forbidden":
            return _("a persona has no such part")
        case "string_too_long":
            return _("it may have at most %(limit)s characters") % limit
        case "too_long":
            return _("it may have at most %(limit)s entries") % {"limit": fault["ctx"]["max_length"]}
        case "greater_than_equal":
            return _("it must be at least %(limit)s") % limit
        case "less_than_equal":
            return _("it must be at most %(limit)s") % limit
    match fault["type"].partition("_")[0]:
        case "int":
            return _("it must be a whole number")
        case "bool":
            return _("it must be true or false")
        case "string":
            return _("it must be text")
        case "list":
            return _("it must be a list")
    return _("it must be a set of named parts")


class _BlockDumper(yaml.SafeDumper):
    """Writes text of several lines as a block, which people can edit."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
