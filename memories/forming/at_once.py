"""What is learnt as a message is stored, without a model: plain statements, denials and "remember that"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from uuid import UUID

from accounts import events
from accounts.models import Space
from accounts.scope import space_scope
from memories import index
from memories.forming import rules
from memories.forming.rules.denials import denied, denying
from memories.forming.store import loading
from memories.forming.store.facts import FactWriter, lock
from memories.forming.values import Message, Quote
from memories.models import Record, Source


def learn(space: Space, sources: Sequence[Source], asked: Mapping[UUID, Record]) -> Counter[str]:
    """`sources` are of one conversation, in order. `asked` has the facts that some of them asked to have kept."""
    tally: Counter[str] = Counter()
    with space_scope(space):
        said = [(message, rules.read(message), denying(message)) for message in loading.messages(sources)]
        if not any(claims or denials for _, claims, denials in said):
            return tally
        lock(space)
        writer = FactWriter(space, sources, Record.Origin.RULE, tally)
        for message, claims, denials in said:
            for quote in denials:
                _take_back(quote, writer)
            for claim in claims:
                if message.id in asked:
                    writer.write_asked(claim, asked[message.id])
                else:
                    writer.write(claim)
        index.add_records(space, writer.added, sources[0].author_id)
        events.memory_changed(space.id)
    return tally


def _take_back(quote: Quote, writer: FactWriter) -> None:
    message = quote.message
    own = Record.current_facts().filter(author_id=message.author_id)
    facts = [fact for fact in loading.facts(own) if fact.subject == message.speaker]
    for update in denied(quote, _just_before(writer.sources[message.id]), facts):
        writer.update(update)


def _just_before(source: Source) -> list[Message]:
    earlier = loading.log_of(source.conversation_id).filter(position__lt=source.position)
    return loading.messages(list(earlier.reverse()[:2])[::-1])
