"""Questions that count or name all of a kind: "How many kids do I have?", "Who is on my team?".

Their facts lead the ranked evidence and do not replace it, since no table knows every word for a kind.
"""

import re
from collections.abc import Iterator

from memories.language import cues, kin
from memories.language.attributes import attribute_key
from memories.language.names import names
from memories.language.search_terms import words
from memories.ledger import subjects
from memories.ledger.subjects import Directory
from memories.models import Record, Source
from memories.recall.lines import Line, with_disputes
from memories.recall.values import Question

LONGEST_QUESTION = 120
MOST_LINES = 25
_ENUMERATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bhow many (?P<kind>[\w -]{2,30}?) (?:do|have|does|has|are|am|is)\b(?: there)?(?: (?:in|on) (?P<group>.+))?",
        r"\b(?:who|what) (?:are|r) (?:all )?(?:the names of )?(?:my|our|\w+['’]s) (?P<kind>[\w -]{2,30})",
        r"\b(?:list|name) (?:all )?(?:of )?(?:my|our) (?P<kind>[\w -]{2,30})",
        r"\b(?:what|which) (?P<kind>[\w -]{2,30}s) (?:do|have|does|has|am|is)\b",
        r"\bwho(?:['’]?s| is| all is| are| else is)? (?:in|on) (?P<group>(?:my|our|the) \w+)",
        r"\bwho do (?:i|we) (?P<group>work|live) with",
        r"(?P<group>(?:组|团队|部门|家))里?(?:一共|总共|现在|都|还){0,3}有(?:谁|哪些人|些?什么人|[几多][个少口]?人)",
        r"(?:几|多少)[个只位份辆套种门]?(?P<kind>[^\W\d个只位]{1,5}?)(?:了|呢|啊|来着)?\W*$",
        r"(?P<kind>\w{2,8}?)的?我?(?:一共|总共|都){1,2}有(?:几|多少|谁|哪些)",
        r"有哪些(?P<kind>\w{1,6}?)呢?\W*$",
    )
]
_OWES = re.compile(r"(?i)\b(?:i|ive|we)(?:['’]ve)?(?: \w+)? (?:promised?|owe)\b|我[^你，。]{0,3}(?:答应|承诺|欠)")
_WHICH = re.compile(r"(?i)\b(?:what|which|any\w+|how many)\b|什么|啥|哪些|几[件个]")
_TEAM = re.compile(r"(?i)\b(?:team|work|group|department|crew|staff)\b|组|团队|部门")
_HOME = re.compile(r"(?i)\b(?:family|household|house|live)\b|家")
_SOMEONE = re.compile(
    r"(?i)\b(?:does|has|is) (?:my |our )?(\w+)|\b(?!what|who)(\w+)['’]s |^(\w{2,3}?)(?:一共|总共|都)?有"
)


def tallied(question: Question) -> list[Line]:
    text = question.text
    if len(text) <= LONGEST_QUESTION and _OWES.search(text) and _WHICH.search(text) and not any(names(text)):
        with question.reach.scope():
            owed = Record.current_facts().filter(promise=Record.Promise.OPEN, author=question.member, subject="")
            owed = owed.filter(role=Source.Role.USER).select_related("author").order_by("due_at", "-said_at")
            return [Line(each) for each in owed[:MOST_LINES]]
    match = (
        next(filter(None, (each.search(text) for each in _ENUMERATES)), None) if len(text) <= LONGEST_QUESTION else None
    )
    if not match:
        return []
    kind, group = (match.groupdict().get(name) or "" for name in ("kind", "group"))
    with question.reach.scope():
        facts = list(_of_group(group, question) if group else _of_kind(kind, question))
        return list(with_disputes([Line(fact) for fact in list(dict.fromkeys(facts))[:MOST_LINES]]))


def _of_group(group: str, question: Question) -> Iterator[Record]:
    """A team is whoever has a part in the work, and is not kin or tradespeople."""
    if not (_TEAM.search(group) or _HOME.search(group)):
        return
    spheres = {"work"} if _TEAM.search(group) else {"family", "pets"}
    known = subjects.related()
    for reading in (each for each in known.readings[::-1] if each.is_current):
        subject, relations = known.about(reading), {tie.relation.sphere for tie in reading.ties if tie.relation}
        is_stranger = subject and not subject.ties and not reading.ties and reading.about != reading.speaker
        is_colleague = "work" in spheres and (is_stranger or _TEAM.search(reading.fact.text))
        if spheres & relations or (is_colleague and reading.fact.category == Record.Category.RELATIONSHIP):
            yield reading.fact


def _of_kind(kind: str, question: Question) -> Iterator[Record]:
    """Everyone who is that to the owner, and every value of the owner's attribute of that name."""
    wanted = max(kin.relations_in(kind), key=lambda each: len(each.word), default=None)
    if not (noun := "".join(words(kind)[-1:])):
        return
    known = subjects.with_any(kin.words_for(wanted) if wanted else [noun])
    owner = _owner(known, question)
    for reading in (each for each in known.readings[::-1] if each.is_current):
        ties = [tie for tie in reading.ties if known.same(tie.owner, owner)]
        is_theirs = known.same(reading.about, owner)
        if wanted:
            named = kin.relations_in(reading.fact.text) if is_theirs and not reading.fact.starts_at else set()
            found = any(map(wanted.covers, [*filter(None, (tie.relation for tie in ties)), *named]))
        else:
            head = "".join(words(reading.fact.attribute)[-1:])
            found = is_theirs and bool(head) and attribute_key(head) == attribute_key(noun.removesuffix("s"))
        if found:
            yield reading.fact


def _owner(known: Directory, question: Question) -> str:
    """The asker, unless the question is about somebody else."""
    named = [
        word for found in _SOMEONE.findall(question.text) for word in found if word and not cues.is_first_person(word)
    ]
    meant = [each for word in named for each in known.called(word, question.member.name)]
    return meant[0].name if meant else question.member.name if cues.is_first_person(question.text) else ""
