"""Questions about one subject: "What do you know about Mia?"."""

import re
from collections.abc import Iterator, Sequence
from copy import copy

from memories.index.chunking import clauses
from memories.language import cues, naming
from memories.language.script import sentences
from memories.language.voice import borrowed
from memories.ledger import subjects
from memories.ledger.subjects import Subject
from memories.models import Record, Source
from memories.recall.lines import Line, with_disputes, with_facts
from memories.recall.values import Question

LONGEST_QUESTION = 120
MOST_UNREAD, MOST_PASSAGES = 6, 2
_FRAME = (
    r"(?:\b(?:so|ok|hey|please|pls|can|could|just|now|again|far|what|whats|s|all|everything|else|how|much|do|did|have|has"
    r"|you|u|ya|i|ive|ve|me|we|us|that|the|things|stuff|know|remember|recall|tell|told|say|said|give|list|show|remind"
    r"|got|learnt|learned"
    r"|saved|stored|about|abt|on|of|a|rundown|summary|summari[sz]e|info|information|details|facts|latest|who|is)\b"
    r"|关于|有关|对于|[说讲聊]{2}|[说讲]一?下|介绍|总结|一下|告诉|知道|了解|记[得住着]|情况|事[情儿]?|信息|资料|进展|所有|全部"
    r"|什么|哪些|多少|是谁|看看?|现在|目前|最近|跟我|给我|帮我|我(?=[^\w]|$)|[你都还啥些的了呢吗吧啊有对把请]|[^\w(（)）])"
)
_ASKED = re.compile(rf"{_FRAME}*+(?P<who>.+?){_FRAME}*+", re.IGNORECASE)
_WANTS_ALL = re.compile(
    r"(?i)\b(?:about|abt|on|of|summari[sz]e|who(?:['’]?s| is))\b"
    r"|知道|了解|记[得住着]|情况|信息|资料|进展|介绍|总结|是谁|[说讲]{2}"
)
_EVERYTHING = re.compile(r"(?i)\b(?:everything|all)\b|所有|全部|都")
# Only what asks for the whole of a subject may say what it is for. "What did I say about Mia for the party?" does not.
_SUMS_UP = re.compile(r"(?i)\b(?:rundown|summary|summari[sz]e|everything|all you know)\b|总结|介绍|所有|全部")
_PURPOSE = re.compile(r"(?i) for (?:an?|the|my|our|his|her|their) .*|[,，] ?(?:i |we )?(?:need|it['’]?s for|我?要).*")
_OF_MEMORY = re.compile(r"(?i)\b(?:know|remember|rundown)\b")


def listed(question: Question) -> list[Line] | None:
    text = question.text.strip()
    if len(text) > LONGEST_QUESTION:
        return None
    without_purpose = _PURPOSE.sub("", text) if _SUMS_UP.search(text) else text
    return next(filter(None, (_about(each, question) for each in dict.fromkeys([text, without_purpose]))), None)


def _about(text: str, question: Question) -> list[Line] | None:
    if not (match := _ASKED.fullmatch(text)):
        return None
    who, frame = match["who"], text[: match.start("who")] + " " + text[match.end("who") :]
    # "What about Leo?" goes on from the question before.
    if not _WANTS_ALL.search(frame) or len(who) > 40 or re.match(r"(?i)\W*(?:\w+ )?(?:what|how) about", text):
        return None
    with question.reach.scope():
        directory, meant = subjects.around(who, question.member.name)
        facts = {fact: subject for subject in meant for fact in subjects.current_facts(directory, subject)}
        lines = [Line(_as_about(fact, subject)) for fact, subject in facts.items()]
        # With no fact about it, ranking does better, unless every mention is wanted, or all that is known of a name.
        if not (lines or _EVERYTHING.search(frame) or (_OF_MEMORY.search(frame) and " " not in who)):
            return None
        names = [name for subject in meant for name in subject.names.values() if not naming.as_role(name)]
        lines = [*with_disputes(lines), *_unformed(names if lines else [who], question)]
        return lines if any(line.record.kind != Record.Kind.PASSAGE for line in lines) else None


def _as_about(fact: Record, subject: Subject) -> Record:
    """Its line then says whom it is about, where its words say "my husband", or a name that two people have."""
    shown = copy(fact)
    shown.subject = subject.name if fact.subject or subject.name != naming.unqualified(subject.name) else ""
    return shown


def _unformed(names: Sequence[str], question: Question) -> list[Line]:
    """Messages that no model has read for facts, and documents."""
    found = subjects.naming_any(names).filter(status=Record.Status.ACTIVE, role=Source.Role.USER)
    found = found.exclude(source__in=question.in_prompt).select_related("author").order_by("-said_at")
    unread = found.filter(kind=Record.Kind.UTTERANCE).exclude(source__read_by=Source.Reader.MODEL)
    said = with_facts([line for each in unread[: 10 * MOST_UNREAD] for line in _telling(each, names)])
    passages = [
        line for each in found.filter(kind=Record.Kind.PASSAGE)[:MOST_PASSAGES] for line in _telling(each, names)
    ]
    return [*[line for line in said if line.record.source_id and not line.fact][:MOST_UNREAD], *passages]


def _telling(record: Record, names: Sequence[str]) -> Iterator[Line]:
    for span in clauses(record.text) if record.kind == Record.Kind.PASSAGE or not borrowed(record.text) else ():
        clause = record.text[slice(*span)]
        asks = cues.is_question(clause) or (_WANTS_ALL.search(clause) and len(clause) < 40)
        # "A note for our sitter Paige" tells who she is, where more follows.
        asks = asks or (cues.is_request(clause) and span[1] == len(record.text))
        if not asks and any(naming.occurs(name, clause) for name in names):
            # What follows the name in its sentence is mostly about it too.
            end = next(last for _, last in [*sentences(record.text), (0, span[1])] if last >= span[1])
            yield Line(record, (span[0], end), focus_only=record.kind == Record.Kind.UTTERANCE)
            return
