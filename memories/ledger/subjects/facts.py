"""A subject's facts, as a person is to see them."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import Member, Project
from memories.index.chunking import clauses
from memories.language import naming
from memories.language.script import Span
from memories.ledger.subjects import finding
from memories.ledger.subjects.directory import Directory, Subject
from memories.models import Edge, Record, Source

# What a privacy request has restricted is not the member's to touch.
ANY_STATUS = [each for each in Record.Status.values if each != Record.Status.RESTRICTED]


def current_facts(directory: Directory, subject: Subject) -> list[Record]:
    """What must be avoided comes first, and then the newest."""
    facts = once_each([each for each in directory.facts_of(subject)[0] if each.status == Record.Status.ACTIVE])
    return sorted(facts, key=lambda f: (f.category == Record.Category.PROHIBITION, f.pinned, f.said_at), reverse=True)


def once_each(facts: Sequence[Record]) -> list[Record]:
    """Without the shared copies of those among them."""
    private = [each.id for each in facts if each.space.member_id]
    copies = set(_copies().filter(parent_id__in=private).values_list("child_id", flat=True))
    return [each for each in facts if each.id not in copies]


def audiences_of(facts: Sequence[Record]) -> dict[UUID, list[Project]]:
    """With whom each is shared now, as far as the spaces in force tell."""
    pairs = list(_copies().filter(parent_id__in=[each.id for each in facts]).values_list("parent_id", "child_id"))
    copies = Record.current_facts().select_related("space__project").in_bulk([child for _, child in pairs])
    found = defaultdict(list)
    for parent, child in (each for each in pairs if each[1] in copies):
        found[parent].append(copies[child].space.project)
    return found


def all_about(subject_id: UUID, member: Member) -> tuple[list[UUID], dict[UUID, Span]]:
    """Every fact that is about it or names it, in any state, and where else the member's utterances name it."""
    directory, subject = finding.get(subject_id, ANY_STATUS)
    names = [each for each in subject.names.values() if not naming.as_role(each)]
    names += [short for each in names for short in naming.short_forms(each)]
    filed = {each.fact for each in subject.readings}
    facts = [
        each.id for some in directory.facts_of(subject) for each in some if each in filed or _has(names, each.text)
    ]
    if any(len(directory.called(naming.unqualified(name), member.name)) > 1 for name in names):
        # Nothing says which of two namesakes the other words mean.
        return facts, {}
    quoted = defaultdict(list)
    for edge in Edge.objects.filter(kind=Edge.Kind.MADE_FROM, child_id__in=facts).exclude(start=None):
        quoted[edge.parent_id].append((edge.start or 0, edge.end or 0))
    said = finding.naming_any(names).filter(kind=Record.Kind.UTTERANCE, role=Source.Role.USER, author=member)
    words = {}
    for record in said.filter(status__in=ANY_STATUS):
        spans = [(start - record.start, end - record.start) for start, end in quoted[record.source_id or record.id]]
        rest = "".join(" " if any(a <= at < b for a, b in spans) else char for at, char in enumerate(record.text))
        if found := [span for span in clauses(record.text) if _has(names, rest[slice(*span)])]:
            words[record.id] = found[0][0], found[-1][1]
    return facts, words


def _has(names: Sequence[str], text: str) -> bool:
    return any(naming.occurs(name, text) for name in names)


def _copies() -> QuerySet[Edge]:
    return Edge.objects.filter(kind=Edge.Kind.COPY_OF)
