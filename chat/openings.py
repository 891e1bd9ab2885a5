"""How a reply begins when the model is not trusted to read memory by itself.

Given an old value and a new one, such a model takes whichever has the question's words, and it denies a list. So it
goes on only from a single sure line, and several lines are the whole reply. No opening keeps it from calling a medicine
safe, so code answers such a question.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.models import Member
from agenda import wording
from chat import cautions
from chat.prompts import without_rules
from inference.engines import ChatEngine
from memories import forming, language
from memories.models import Record
from memories.recall import Item, Recall, to_the_point
from personas.prompt import knowledge

if TYPE_CHECKING:
    from chat.prompt import Stable

MOST_QUOTED = 15
# An escaped opening bracket would start a formula, and no link is made without a closing one.
_MARKUP = re.compile(r"[\\`*_\]<>$~|&]")
_STOP = re.compile(r"[.,;!](?= )|[，。；！\n]")
_PARAGRAPH_END = re.compile(r"(?<=[^\s:：])\s{0,2}\n\n")
_DAY = re.compile(r"[A-Z][a-z]{2} (\d{4}-\d\d-\d\d)")
MOST_TOKENS_AFTER = 160


@dataclass(frozen=True)
class Opening:
    text: str = ""
    # The model adds nothing.
    is_all: bool = False
    quotes: Sequence[Item] = ()
    # The model's whole reply comes after it, and does not go on from it.
    is_apart: bool = False

    def among(self, items: Sequence[Item]) -> list[Item]:
        """Those that it quotes, as it quotes them."""
        quoted = {item.record_id: item for item in self.quotes}
        return [quoted[item.record_id] for item in items if item.record_id in quoted]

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
    stable: "Stable",
    member: Member,
    now: datetime,
    *,
    has_notes: bool,
) -> Opening:
    """`has_notes` says that the model is told more than memory, such as a persona's knowledge, to pass on."""
    if not engine.is_local or forming.trust.standing(engine).is_trusted:
        return Opening()
    leading = () if _tells_what_recall_cannot_see(stable) else recalled.leading
    best = cautions.quotable(leading)
    with translation.override("zh-hans" if language.has_chinese(asked) else "en"):
        if (warnings := cautions.of_safety(asked, recalled, best, stable)) is not None:
            refusal = _(
                "This model is too small to judge a dose, or what is safe to take or eat. "
                "Check the label, and ask a pharmacist or doctor."
            )
            return Opening(f"{_quotes(warnings, member, now)}\n\n{refusal}".strip(), is_all=True, quotes=warnings)
        if not recalled.personal:
            if (allergies := cautions.of_a_meal(asked, stable)) is None:
                return Opening()
            caution = _("This model can overlook an allergy. Check every ingredient that it suggests.")
            return Opening(f"{_quotes(allergies, member, now)}\n\n{caution}".strip(), quotes=allergies, is_apart=True)
        if recalled.verdict == "none" or (recalled.verdict == "unsure" and recalled.is_beside_the_point):
            is_unknown = _knows_nothing_else(stable, asked)
            return Opening(_("I don't know: I found nothing about that in memory.") * is_unknown)
        if not 0 < len(best) == len(leading) <= MOST_QUOTED:
            return Opening()
        best = to_the_point(best, recalled.asked) if recalled.asked else best
        is_sure = recalled.verdict == "found"
        goes_on = has_notes or (is_sure and recalled.asked and len(best) == 1 and not best[0].is_in_doubt)
        parts = [
            _("I'm not sure. This is the nearest that I have.") * (not is_sure),
            _quotes(best, member, now),
            _("Only some of them fit here. The Memory page has the rest.") * bool(recalled.left_out),
            _("So") * bool(goes_on),
        ]
        return Opening("\n\n".join(filter(None, parts)), is_all=not goes_on, quotes=best)


def _tells_what_recall_cannot_see(stable: "Stable") -> bool:
    clauses = (clause for said in stable.off_record for clause in _STOP.split(said.text) if clause.strip())
    return bool(stable.files) or not all(map(language.may_ask, clauses))


def _knows_nothing_else(stable: "Stable", asked: str) -> bool:
    """The system turn has the member's name and instructions."""
    told = f"{without_rules(stable.system)} {knowledge(stable.persona, asked)} name called 名字 叫"
    return not (stable.history or stable.files or set(language.terms(asked)) <= set(language.terms(told)))


def _quotes(items: Sequence[Item], member: Member, now: datetime) -> str:
    lines = list(dict.fromkeys(_quote(item, member, now) for item in items if not _is_within_another(item, items)))
    return "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else "".join(lines)


def _is_within_another(item: Item, items: Sequence[Item]) -> bool:
    words = item.text.strip("…")
    return any(
        each.record_id == item.record_id and words in each.text and words != each.text.strip("…") for each in items
    )


def _quote(item: Item, member: Member, now: datetime) -> str:
    time, today = item.time.astimezone(member.zone), now.astimezone(member.zone).date()
    # Translators: a day without its year, in Django's date format.
    day = date_format(time, _("F j") if time.year == today.year else "DATE_FORMAT")
    if item.kind == Record.Kind.FACT and item.speaker == member.name:
        line = _("Noted on %(day)s: “%(words)s”")
    elif item.speaker == member.name:
        line = _("You said on %(day)s: “%(words)s”")
    else:
        line = _("From %(speaker)s, on %(day)s: “%(words)s”")
    line %= {"day": day, "speaker": item.speaker, "words": item.text}
    when = _DAY.sub(lambda match: wording.day(date.fromisoformat(match[1]), today), item.when)
    line += "".join(f" ({note})" for note in (when, _("May have changed") * item.is_in_doubt) if note)
    return _MARKUP.sub(r"\\\g<0>", " ".join(line.split()))
