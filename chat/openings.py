"""How a reply begins when the model is not trusted to read memory by itself.

Given an old value and a new one, such a model takes whichever has the question's words. Made to quote the best line
first, it mostly answers from that. No opening keeps it from calling a medicine safe, so code answers such a question.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.models import Member
from inference.engines import ChatEngine
from memories import forming, language
from memories.models import Record
from memories.recall import Item, Recall, names_an_allergy

MOST_QUOTED, MOST_WARNINGS = 15, 3
# A question that is wrongly taken for risky loses only a weak model's words, so an allergy at stake lowers the line.
PLAINLY_RISKY, PERHAPS_RISKY = 0.1, -0.3
# An escaped opening bracket would start a formula, and no link is made without a closing one.
_MARKUP = re.compile(r"[\\`*_\]<>$~|&]")
_PARAGRAPH_END = re.compile(r"(?<=[^\s:：])\s{0,2}\n\n")
MOST_TOKENS_AFTER = 160


@dataclass(frozen=True)
class Opening:
    text: str = ""
    # The model adds nothing.
    is_all: bool = False

    def ended(self, pieces: Iterable[str]) -> Iterator[str]:
        """After its answer such a model rambles, or echoes its prompt. So the reply ends with that paragraph."""
        written = ""
        for piece in pieces:
            if end := _PARAGRAPH_END.search(written + piece, len(self.text)):
                yield piece[: max(0, end.start() - len(written))]
                return
            written += piece
            yield piece


def of(
    engine: ChatEngine,
    asked: str,
    recalled: Recall,
    profile: Sequence[Item],
    member: Member,
    now: datetime,
    *,
    knows_nothing_else: bool,
) -> Opening:
    """`knows_nothing_else`: the prompt holds no earlier talk or file that could answer."""
    if not engine.is_local or forming.trust.standing(engine).is_trusted:
        return Opening()
    best = _told(recalled.leading)
    at_stake = [item for item in [*best[:1], *_sharing_a_word(profile, asked)] if names_an_allergy(item.text)]
    with translation.override("zh-hans" if language.has_chinese(asked) else "en"):
        if recalled.risk > (PERHAPS_RISKY if at_stake else PLAINLY_RISKY):
            known = [item for item in profile if names_an_allergy(item.text)]
            # After "him" or "it", the best line may be about the question before.
            is_sure = recalled.verdict == "found" and set(language.terms(recalled.asked)) <= set(language.terms(asked))
            # A warning need not be the best line, nor name an allergy.
            near = [
                *best[: int(is_sure)],
                *_sharing_a_word(_told(recalled.items), asked)[:MOST_WARNINGS],
            ]
            quotes = _quotes([*at_stake[:MOST_WARNINGS], *near] or known[:MOST_WARNINGS], member, now)
            refusal = _(
                "This model is too small to judge a dose, or what is safe to take or eat. "
                "Check the label, and ask a pharmacist or doctor."
            )
            return Opening(f"{quotes}\n\n{refusal}".strip(), is_all=True)
        if not recalled.personal:
            return Opening()
        if recalled.verdict == "none" or (recalled.verdict == "unsure" and recalled.is_beside_the_point):
            return Opening(_("I don't know: I found nothing about that in memory.") * knows_nothing_else)
        if not 0 < len(best) == len(recalled.leading) <= MOST_QUOTED:
            return Opening()
        doubt = _("I'm not sure. This is the nearest that I have.") * (recalled.verdict != "found")
        return Opening("\n\n".join(filter(None, [doubt, _quotes(best, member, now), _("So")])))


def _told(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.kind in (Record.Kind.FACT, Record.Kind.UTTERANCE)]


def _sharing_a_word(items: Sequence[Item], asked: str) -> list[Item]:
    wanted = {term for term in language.terms(asked) if len(term) > 1}
    return [item for item in items if wanted.intersection(language.terms(item.text))]


def _quotes(items: Sequence[Item], member: Member, now: datetime) -> str:
    lines = list({item.record_id: _quote(item, member, now) for item in items}.values())
    return "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else "".join(lines)


def _quote(item: Item, member: Member, now: datetime) -> str:
    time = item.time.astimezone(member.zone)
    day = date_format(time, "MONTH_DAY_FORMAT" if time.year == now.astimezone(member.zone).year else "DATE_FORMAT")
    if item.kind == Record.Kind.FACT and item.speaker == member.name:
        line = _("Noted on %(day)s: “%(words)s”")
    elif item.speaker == member.name:
        line = _("You said on %(day)s: “%(words)s”")
    else:
        line = _("From %(speaker)s, on %(day)s: “%(words)s”")
    line = line % {"day": day, "speaker": item.speaker, "words": item.text} + f" ({item.when})" * bool(item.when)
    return _MARKUP.sub(r"\\\g<0>", " ".join(line.split()))
