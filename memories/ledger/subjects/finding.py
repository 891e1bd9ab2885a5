"""Reads the facts that a directory needs, in the spaces in force."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.models import Space
from memories.index.keys import speaker_key
from memories.language import kin, naming
from memories.language.script import has_chinese
from memories.language.search_terms import terms
from memories.ledger.subjects.directory import Directory, Subject
from memories.ledger.subjects.reading import ALSO_KNOWN_AS, MOST_NAMES, read
from memories.models import Posting, Record, Source

MOST_FACTS = 50_000
# From a nickname to a name, from there to its roles, and from those to whoever else has them.
MOST_ROUNDS = 4
TOLD = (Record.Status.ACTIVE, Record.Status.SUPERSEDED)


def everyone() -> Directory:
    """Good for names and relations, and not for facts: of those that only have a subject, it reads the first."""
    kinds = ("subject", "speaker", "author_id", "status")
    firsts = _facts().exclude(attribute="").order_by(*kinds, "said_at", "created_at").distinct(*kinds)
    telling = Q(category=Record.Category.RELATIONSHIP) | Q(attribute="") | ~Q(called="") | ~Q(split_to="")
    telling |= Q(text__iregex=kin.ANY_ROLE_IN_SQL) | Q(attribute__iregex=kin.ANY_ROLE_IN_SQL)
    return Directory({*firsts, *_facts().filter(telling).order_by("-said_at")[:MOST_FACTS]})


def related() -> Directory:
    """By the facts that say what someone is to someone."""
    return Directory(_facts().filter(Q(category=Record.Category.RELATIONSHIP) | ~Q(called=""))[:MOST_FACTS])


def with_any(words: Collection[str]) -> Directory:
    """By the facts that hold one of the words."""
    return Directory({each.id: each for each in _bearing_on(words, TOLD)}.values())


def around(words: str, speaker: str, statuses: Collection[str] = TOLD) -> tuple[Directory, list[Subject]]:
    """Whom the speaker means by the words."""
    owner, role = naming.as_role(words) or ("", naming.bare(words))
    return _grown({words, owner, role, *_words_for(role)}, [], lambda found: found.called(words, speaker), statuses)


def get(subject_id: UUID, statuses: Collection[str] = TOLD) -> tuple[Directory, Subject]:
    anchors = list(_facts(statuses).filter(id__in=_anchors(subject_id)))
    names = [name for fact in anchors for name in read(fact).names[fact.id.int ^ subject_id.int :][:1]]
    directory, found = _grown(names, anchors, lambda known: list(filter(None, [known.by_id(subject_id)])), statuses)
    if not found:
        raise Http404
    return directory, found[0]


def home_of(subject_id: UUID) -> Space:
    """The space of the fact that the id stands on."""
    return get_object_or_404(_facts(), id__in=_anchors(subject_id)).space


def naming_any(names: Iterable[str]) -> QuerySet[Record]:
    """Records of any kind that may hold one of the names. The index finds them, so their number is all that counts."""
    wanted = {tuple(found) for name in names if (found := _terms(name))}
    postings = Posting.objects.values("record_id")
    several = [
        postings.filter(term=first, record_id__in=postings.filter(term=second))
        for first, second in (each for each in wanted if len(each) > 1)
    ]
    single = postings.filter(term__in=[each[0] for each in wanted if len(each) == 1])
    return Record.objects.filter(id__in=single.union(*several, all=True) if several else single)


def _anchors(subject_id: UUID) -> list[UUID]:
    return [UUID(int=subject_id.int ^ place) for place in range(MOST_NAMES)]


def _grown(
    names: Iterable[str], facts: list[Record], choose: Callable[[Directory], list[Subject]], statuses: Collection[str]
) -> tuple[Directory, list[Subject]]:
    """Only the facts that bear on these subjects, so that a page takes no longer as other memories pile up."""
    by_hand = _facts(statuses).filter(~Q(called=""), attribute=ALSO_KNOWN_AS) | _facts(statuses).exclude(split_to="")
    known, sought, wanted = {each.id: each for each in [*facts, *by_hand]}, {""}, set(names)
    for _round in range(MOST_ROUNDS):
        if new := wanted - sought:
            known |= {each.id: each for each in _bearing_on(new, statuses)}
        sought |= new
        directory = Directory(known.values())
        chosen = choose(directory)
        if (wanted := {name for subject in chosen for name in _ways_to_say(subject)}) <= sought:
            break
    return directory, chosen


def _bearing_on(names: Collection[str], statuses: Collection[str]) -> list[Record]:
    facts = _facts(statuses)
    spoken = [speaker_key(name) for name in names if not kin.relation(name) and not naming.as_role(name)]
    found = list((facts & naming_any([*names, *spoken]))[:MOST_FACTS])
    found += facts.filter(~Q(called=""), called__iregex="|".join(re.escape(each) + "$" for each in names))
    # "Will" is too common a word for the index to hold.
    for name in (each for each in names if not _terms(each)):
        found += facts.filter(Q(subject__iexact=name) | Q(text__contains=name))[:MOST_FACTS]
    return found


def _ways_to_say(subject: Subject) -> Iterator[str]:
    for name in (*subject.names.values(), *subject.nicknames.values()):
        role = naming.as_role(name)
        yield from _words_for(role[1]) if role else (naming.unqualified(name), *naming.short_forms(name))
    for tie in subject.ties:
        yield from _words_for(tie.role)
        yield from [tie.relation.circle] if tie.relation else []


def _words_for(role: str) -> list[str]:
    return kin.words_for(relation) if (relation := kin.relation(role)) else [role]


def _terms(name: str) -> list[str]:
    """Two at most. A Chinese name is cut differently in each sentence, and so is sought by its characters."""
    if name.startswith("@"):
        return [name]
    found = terms(naming.key(re.sub(f"^{naming.TITLE}", "", naming.unqualified(name))))
    return list(dict.fromkeys(each for each in found if len(each) == 1 or not has_chinese(each)))[-2:]


def _facts(statuses: Collection[str] = TOLD) -> QuerySet[Record]:
    said = Record.objects.filter(kind=Record.Kind.FACT, status__in=statuses, role=Source.Role.USER)
    return said.exclude(category=Record.Category.LIST).select_related("author", "space__project")
