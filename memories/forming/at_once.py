"""What is learnt as a message is stored, without a model: plain statements and denials."""

from collections import Counter
from collections.abc import Sequence

from accounts import events
from accounts.models import Space
from accounts.scope import space_scope
from memories.forming import trust
from memories.forming.denials import denied, denying
from memories.forming.store import loading
from memories.forming.store.facts import FactWriter, lock
from memories.language import rules
from memories.language.rules import appointments
from memories.language.statements import Claim, Message, Quote
from memories.models import Record, Source


def learn(space: Space, sources: Sequence[Source]) -> Counter[str]:
    """`sources` are of one conversation, in order."""
    tally: Counter[str] = Counter()
    with space_scope(space):
        standing = trust.standing()
        said = [
            (_read(message, is_alone=standing.basis == "unable"), denying(message))
            for message in loading.messages(sources)
        ]
        if not any(claims or denials for claims, denials in said):
            return tally
        lock(space)
        # A rule replaces a fact only while a trusted model is there to overrule it.
        writer = FactWriter(space, sources, Record.Origin.RULE, tally, is_trusted=standing.is_trusted)
        waiting: list[tuple[Claim, None]] = []
        for claims, denials in said:
            if denials:
                writer.write(waiting)
                waiting = []
            for quote in denials:
                _take_back(quote, writer)
            waiting += [(claim, None) for claim in claims]
        writer.write(waiting)
        events.memory_changed(space.id)
    return tally


def _read(message: Message, *, is_alone: bool) -> list[Claim]:
    """`is_alone` says that no model will read it, so that the agenda would otherwise stay empty."""
    claims = rules.read(message)
    notes = appointments.read(message) if is_alone else []
    return claims + [note for note in notes if not any(note.quote.meets(claim.quote) for claim in claims)]


def _take_back(quote: Quote, writer: FactWriter) -> None:
    message = quote.message
    own = Record.current_facts().filter(author_id=message.author_id)
    facts = [fact for fact in loading.facts(own) if fact.subject == message.speaker]
    for update in denied(quote, _just_before(writer.sources[message.id]), facts):
        writer.update(update)


def _just_before(source: Source) -> list[Message]:
    earlier = loading.log_of(source.conversation_id).filter(position__lt=source.position)
    return loading.messages(list(earlier.reverse()[:2])[::-1])
