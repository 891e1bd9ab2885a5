"""What the readers of memory lists share."""

from datetime import datetime

from django.utils.translation import gettext as _

from imports.items import Fact, LeftOut
from memories.documents.decoding import storable, without_colours
from memories.ledger import LONGEST_FACT


def fact(text: str, time: datetime | None = None) -> Fact | LeftOut:
    text = without_colours(storable(text)).replace("\xa0", " ").strip()
    if not text:
        return LeftOut(reason=_("The memory is empty."), is_memory=True)
    if len(text) > LONGEST_FACT:
        reason = _("The memory is over the limit of %(limit)s characters.") % {"limit": f"{LONGEST_FACT:,}"}
        return LeftOut(reason=reason, is_memory=True, outcome="failed")
    return Fact(text=text, time=time)
