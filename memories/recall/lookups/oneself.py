"""Questions about oneself: "What do you know about me?" and "What did I promise?"."""

import re

from django.db.models import F, QuerySet

from memories.index.chunking import clauses
from memories.language import cues
from memories.language.phrases import ASKED, SAID
from memories.language.search_terms import terms, words
from memories.language.voice import is_borrowed
from memories.models import Record
from memories.recall.lines import Line, with_facts
from memories.recall.values import Question

MESSAGES_READ = 400
_ABOUT_ME = re.compile(
    r"(?i)\W*(?:(?:so|ok|hey|please|tell me|list|show me)\W+)*(?:(?:what|everything|all|how much)"
    r"(?: else| all| things)?(?: that| do| have| can)? you(?:'ve)?(?: \w+)?"
    r" (?:know|remember|learn(?:ed|t)|got|stored|saved|tell me) (?:about|of|on) me"
    r"|what do you remember|what have i told you(?: about myself)?|about (?:me|myself)|who am i)(?: so far| now)?\W*"
    r"|(?:关于我[，,]?)?你[都还对]{0,2}我?(?:知道|了解|记得|记住了?)(?:关于)?我?的?(?:些?什么|哪些|多少)(?:事情?|信息|情况)?[呢吗]?\W*"
    r"|(?:说说|讲讲)你对我的了解\W*|我是谁\W*"
)
_YOUR_PROMISES = re.compile(
    r"(?i)\byour? (?:\w+ )?(?:promis|agree|owe|commit)|^[^我]*你[^我]{0,4}(?:答应|承诺|保证|许诺)"
)
_OF_PROMISES = frozenset(
    terms(
        "promise commitments commit agreed owe made open outstanding left anyone anything people someone others list"
        " anybody somebody everybody everyone ppl folk something everything"
        " show tell remind still things say 答应 承诺 保证 许诺 别人 大家 事 事情 做 还有 没做 完成 兑现 列出 人"
    )
)


def listed(question: Question) -> list[Line] | None:
    """None if the question is of another sort."""
    asks_promises = "promise" in ASKED.found_in(question.text) and set(terms(question.text)) <= _OF_PROMISES
    if not (asks_promises or _ABOUT_ME.fullmatch(question.text)):
        return None
    with question.reach.scope():
        active = Record.objects.filter(status=Record.Status.ACTIVE, author=question.member).select_related("author")
        role = "assistant" if asks_promises and _YOUR_PROMISES.search(question.text) else "user"
        facts = active.filter(kind=Record.Kind.FACT, role=role)
        if asks_promises:
            facts = facts.filter(promise=Record.Promise.OPEN).order_by(F("due_at").asc(nulls_last=True), "-said_at")
        else:
            facts = facts.filter(lasting=True).exclude(category=Record.Category.LIST)
            facts = facts.order_by("-pinned", "-importance", "-said_at")
        lines = [Line(fact) for fact in facts[: question.limit]]
        return lines + _told(active.filter(role=role), asks_promises, question.limit - len(lines))


def _told(records: QuerySet[Record], of_promises: bool, limit: int) -> list[Line]:
    """What the speaker said lately of themselves, where no fact has been made of it."""
    said = records.filter(kind=Record.Kind.UTTERANCE).order_by("-said_at")
    lines = []
    for record in said[: MESSAGES_READ if limit > 0 else 0]:
        spans = [span for span in clauses(record.text) if _tells(record.text[slice(*span)], of_promises)]
        lines += [Line(record, span) for span in spans if not is_borrowed(record.text, span)][:1]
    return [line for line in with_facts(lines[: 5 * limit]) if not line.fact and line.record.source_id]


def _tells(clause: str, of_promises: bool) -> bool:
    if cues.is_question(clause) or cues.is_request(clause) or len(words(clause)) < 1:
        return False
    return "promise" in SAID.found_in(clause) if of_promises else cues.is_first_person(clause)
