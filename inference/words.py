"""Messages that read as English, and that a page can still translate, in whichever thread they were made."""

from collections.abc import Callable


class Words(str):
    template: str
    values: dict[str, str]

    def __str__(self) -> str:
        """So `str` of an exception keeps the template."""
        return self


def _(template: str, **values: object) -> Words:
    """Named so that gettext's tools find the template."""
    words = Words(template % values)
    words.template, words.values = template, {name: str(value) for name, value in values.items()}
    return words


def translated(text: object, gettext: Callable[[str], str]) -> str:
    """What the system or a library said stays as it is."""
    if not isinstance(words := str(text), Words):
        return words
    return gettext(words.template) % {name: translated(value, gettext) for name, value in words.values.items()}
