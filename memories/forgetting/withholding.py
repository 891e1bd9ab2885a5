"""Keeps words out of memory as they come in. They can still be read in their conversation."""

from collections.abc import Collection, Sequence
from uuid import UUID

from memories.forgetting import marks
from memories.forgetting.removal import remove
from memories.forgetting.statements import words_of
from memories.forgetting.values import Cut, Fallout
from memories.language.blanks import merged
from memories.language.cues import is_question, is_request
from memories.language.script import Span, sentences
from memories.language.specifics import unsupported
from memories.models import Record, Source

# Of a sentence's words. With fewer from elsewhere, it is the reply's own.
LEAST_REPEATED = 0.6


def withhold(source_id: UUID, spans: Sequence[Span]) -> None:
    """Of a member's message, and of the replies that have taken its words up."""
    source = Source.objects.get(id=source_id)
    cuts = [Cut(source, merged(spans), only_withholds=True)]
    later = Source.objects.filter(conversation_id=source.conversation_id, position__gt=source.position)
    for reply in later.filter(kind=Source.Kind.MESSAGE, role=Source.Role.ASSISTANT):
        if taken_up := _with_any(marks.of_text(cuts[0].words), reply.text):
            cuts.append(Cut(reply, taken_up, only_withholds=True))
    by_source = {cut.source.id: cut for cut in cuts}
    said = Record.objects.filter(source_id__in=by_source)
    touched = {each.id: each for each in said if each.source_id and by_source[each.source_id].touches(each)}
    # Nothing that a hold keeps is lost: the messages stay whole.
    remove(Fallout(cuts=by_source, records=touched), when_held="delete")


def repeated_in(reply: Source, memory: Collection[str], talk: Collection[Source]) -> list[Span]:
    """A reply is no testimony: the sentences that it had from `memory`, or from what members said in the `talk`."""
    own = [each for each in talk if each.role == Source.Role.USER]
    unwanted = marks.of_text("\n".join(Cut(each, each.withheld).words for each in own))
    said = [each.text[start:end] for each in own for start, end in sentences(each.text)]
    seen = "\n".join([*memory, *(each for each in said if not (is_question(each) or is_request(each)))])
    codes, found = marks.codes_in(seen), marks.found_in(seen)

    def repeats(span: Span) -> bool:
        words = words_of(sentence := reply.text[slice(*span)])
        is_known = 0 < LEAST_REPEATED * len(words) <= len(words & found)
        return bool(codes & marks.words(sentence)) or (is_known and not unsupported(sentence, seen))

    return merged([*_with_any(unwanted, reply.text), *filter(repeats, sentences(reply.text))])


def _with_any(sought: set[str], text: str) -> list[Span]:
    return [span for span in sentences(text) if sought and sought & marks.found_in(text[slice(*span)])]
