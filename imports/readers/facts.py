"""What the readers of memory lists share."""

from collections.abc import Iterable
from datetime import datetime

from django.utils.translation import gettext as _

from imports.items import Fact, LeftOut
from imports.readers import talk
from memories.documents.decoding import storable, without_colours
from memories.ledger import LONGEST_FACT


def fact(text: str, time: datetime | None = None, *, under: Iterable[str] = (), owner: object = "") -> Fact | LeftOut:
    """It is read alone from now on, so it begins with the headings or the name that it stood under."""
    bare = without_colours(storable(text)).replace("\xa0", " ").strip()
    if not bare:
        return LeftOut(reason=_("The memory is empty."), is_memory=True)
    text = ": ".join([*dict.fromkeys(storable(each) for each in under if each), bare])
    if len(text) > LONGEST_FACT:
        reason = _("The memory is over the limit of %(limit)s characters.") % {"limit": f"{LONGEST_FACT:,}"}
        return LeftOut(reason=reason, is_memory=True, outcome="failed")
    return Fact(text=text, time=time, bare=bare if bare != text else "", owner=talk.as_string(owner))
