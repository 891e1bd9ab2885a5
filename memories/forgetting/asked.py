"""Works out what a person means by the records that they name: every version, every copy, and the words behind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import Space
from memories.forgetting import holders
from memories.forgetting.holders import Held, Stretches
from memories.forgetting.statements import Statement
from memories.forgetting.values import Target
from memories.language.script import sentences
from memories.models import Edge, Record, Source

Kind = Record.Kind


@dataclass
class Meant:
    records: list[Record] = field(default_factory=list)
    # Episodes and summaries that hold one of the codes. They are made again without it.
    narratives: list[Record] = field(default_factory=list)
    stretches: Stretches = field(default_factory=lambda: defaultdict(list))
    held: list[Held] = field(default_factory=list)

    def add(self, stretches: Stretches) -> None:
        for source, spans in stretches.items():
            self.stretches[source] += spans


def to_forget(target: Target) -> Meant:
    meant = Meant(_versions(holders.records().filter(id__in=target.records), target))
    for said in [each for each in meant.records if each.source_id]:
        _take_words(meant, said, target)
    meant.held += _held(meant.records)
    # An erasure's mentions were chosen one by one.
    if meant.held and not target.erasure:
        others = holders.records().exclude(id__in=[*target.spared, *(each.id for each in meant.records)])
        # Shared copies go by their edges, which spare what a teammate has made of them.
        copies = Edge.objects.filter(kind=Edge.Kind.COPY_OF).values("child_id")
        others = others.exclude(lineage__in=Record.objects.filter(id__in=copies).values("lineage"))
        twins = [
            e for e in _versions(holders.twins(meant.held, others), target) if e.space.member_id or not e.editor_id
        ]
        meant.records += twins
        meant.held += _held(twins)
        meant.narratives = holders.narratives(meant.held)
        meant.add(holders.said_again(meant.held, [each.id for each in meant.records], Source.objects.all()))
    facts = [each for each in meant.records if each.kind == Kind.FACT]
    meant.add(holders.quoted(facts, [each.id for each in facts]))
    return meant


def to_reject(target: Target) -> Meant:
    """A guess that is dropped was a misreading, and says nothing against the words."""
    meant = Meant(list(holders.records().filter(id__in=target.rejected)))
    guessing = (Record.Origin.STARTER, Record.Origin.VERBATIM)
    facts = [each for each in meant.records if each.kind == Kind.FACT and each.origin not in guessing]
    meant.held += _held(facts)
    meant.add(holders.quoted(facts, target.rejected))
    return meant


def spaces_keeping_the_original(meant: Meant) -> set[UUID]:
    """The private spaces of members of whose facts only a shared copy is meant."""
    by_id = {each.id: each for each in meant.records}
    copies = Edge.objects.filter(kind=Edge.Kind.COPY_OF, child_id__in=by_id).exclude(parent_id__in=by_id)
    owners = {by_id[each].author_id for each in copies.values_list("child_id", flat=True)}
    owners -= {each.space.member_id for each in meant.records}
    return set(Space.objects.filter(member__in=owners).values_list("id", flat=True))


def _take_words(meant: Meant, said: Record, target: Target) -> None:
    """Of an utterance or a passage, with the facts that were learnt from them."""
    assert said.source
    start, end = target.parts.get(said.id, (0, len(said.text)))
    span, words = (said.start + start, said.start + end), said.text[start:end]
    meant.stretches[said.source].append(span)
    if said.kind == Kind.UTTERANCE and said.role == Source.Role.USER:
        meant.held += [(Statement.of_text(words[slice(*sentence)]), said) for sentence in sentences(words)]
        known = {each.id for each in meant.records}
        meant.records += [e for e in _versions(holders.facts_within(said.source, span), target) if e.id not in known]


def _versions(records: Sequence[Record] | QuerySet[Record], target: Target) -> list[Record]:
    lineages = {each.lineage for each in records if each.id not in target.spared}
    return list(holders.records().select_related("source").filter(lineage__in=lineages).exclude(id__in=target.spared))


def _held(records: Iterable[Record]) -> list[Held]:
    return [(Statement.of_fact(each), each) for each in records if each.kind == Kind.FACT]
