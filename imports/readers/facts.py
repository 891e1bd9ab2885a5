"""What the readers of memory lists share."""

import re
from collections.abc import Iterable
from datetime import datetime

from django.utils.translation import gettext as _

from imports.items import Fact, LeftOut
from imports.readers import talk
from memories.documents import storable, without_colours
from memories.language import has_chinese
from memories.ledger import LONGEST_FACT

# Under any other short heading, "I" may well be somebody else.
_TOPIC = re.compile(
    r"\b(?:health|medic\w+|allerg\w+|diet\w*|food|drinks?|work|job|career|home|house\w*|family|friends|people|kids"
    r"|children|pets|hobb\w+|interests|(?:dis)?likes|preferences|habits|routines?|goals|plans|travel|money|financ\w+"
    r"|school|education|sports?|music|books|shopping|personal|context|background|history|projects?|instructions|misc\w*"
    r"|other|important|to ?do|dates|birthdays|contacts|info\w*|details|identity|skills|tools|months|user|you|car)\b|\d"
    r"|健康|[医醫药藥]|[过過]敏|[饮飲]食|工作|家[庭人]|朋友|[宠寵]物|[爱愛偏喜]好|[兴興]趣|[习習][惯慣]|目[标標]|[计計][划劃]"
    r"|旅[行游遊]|[财財][务務]|[学學][习習]|生活|[个個]人|基本|信息|其他|重要|[项項]目|待[办辦]|用[户戶]",
    re.IGNORECASE,
)


def fact(text: str, time: datetime | None = None, *, under: Iterable[str] = (), owner: object = "") -> Fact | LeftOut:
    """It is read alone from now on, so it begins with the headings or the name that it stood under."""
    bare = without_colours(storable(text)).replace("\xa0", " ").strip()
    if not bare:
        return LeftOut(reason=_("The memory is empty."), is_memory=True)
    headings = list(dict.fromkeys(storable(each) for each in under if each))
    text = ": ".join([*headings, bare])
    subject = next(filter(_may_be_a_name, reversed(headings)), "")
    if len(text) > LONGEST_FACT:
        reason = _("The memory is over the limit of %(limit)s characters.") % {"limit": f"{LONGEST_FACT:,}"}
        return LeftOut(reason=reason, is_memory=True, outcome="failed")
    return Fact(text=text, time=time, bare=bare if bare != text else "", subject=subject, owner=talk.as_string(owner))


def _may_be_a_name(heading: str) -> bool:
    return (
        len(heading.split()) <= 2 and len(heading) <= (5 if has_chinese(heading) else 30) and not _TOPIC.search(heading)
    )
