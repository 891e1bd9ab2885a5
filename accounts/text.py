"""The one check on text that people type or send."""

import re

from django.utils.translation import gettext as _

from accounts.errors import Refused

LONGEST_NAME = 100
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def checked(text: str, what: str, longest: int, *, may_be_empty: bool = False) -> str:
    """The text as given, if PostgreSQL can hold it and it is within its limit. `what` names it: "The message"."""
    if not may_be_empty and not text.strip():
        raise Refused(_("%(what)s is empty.") % {"what": what})
    if len(text) > longest:
        raise Refused(
            _("%(what)s has %(length)s characters, and the limit is %(longest)s.")
            % {"what": what, "length": f"{len(text):,}", "longest": f"{longest:,}"}
        )
    if found := _UNSTORABLE.search(text):
        if found.group() == "\x00":
            raise Refused(_("%(what)s holds a NUL byte, which cannot be stored.") % {"what": what})
        raise Refused(_("%(what)s holds half of a Unicode character, which cannot be stored.") % {"what": what})
    return text


def checked_name(name: str) -> str:
    return " ".join(checked(name, _("The name"), LONGEST_NAME).split())
