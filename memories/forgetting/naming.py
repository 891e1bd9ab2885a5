"""Whether a record is what a member names in a request to forget."""

import re

from memories.forgetting import marks
from memories.forgetting.statements import ANY_CODE, words_of
from memories.language import kin
from memories.language.attributes import attribute_key
from memories.language.cues import is_question
from memories.language.script import Span, sentences
from memories.models import Record

# "Allergy" and "allergic" have different stems.
SAME_ROOT = 5
_OWN = re.compile(r"(?i)^(?:my|our) |^我们?[的家]")
_PAUSE = re.compile("，|, ")


def names_a_code(subject: str) -> bool:
    """Codes are told apart by their names alone, so one that only comes near is another."""
    return bool(words_of(subject) & words_of(ANY_CODE))


def stretch_about(subject: str, record: Record) -> Span | None:
    """Where the record has all the words of the subject."""
    whole, is_fact = (0, len(record.text)), record.kind == Record.Kind.FACT
    if is_fact and not record.subject and attribute_key(_OWN.sub("", subject)) == attribute_key(record.attribute):
        return whole
    wanted = words_of(subject) - words_of(ANY_CODE) or words_of(subject)

    def is_about(text: str) -> bool:
        found = marks.found_in(kin.with_synonyms(text))
        roots = {word[:SAME_ROOT] for word in found if word.isalpha()}
        # "The garage code" is not the garage's paint.
        is_of_its_kind = not names_a_code(subject) or names_a_code(text) or _has_digit(text)
        return bool(wanted) and is_of_its_kind and all(word in found or word[:SAME_ROOT] in roots for word in wanted)

    if not record.source_id:
        return whole if is_about(f"{record.subject} {record.called} {record.attribute} {record.text}") else None
    spans = [(start, end) for start, end in sentences(record.text) if is_about(record.text[start:end])]
    spans = [span for span in spans if not is_question(record.text[slice(*span)])]
    if not spans:
        return None
    # The sentence may go on to something else, once it has given its number.
    start, end = spans[-1]
    pauses = (pause.end() for pause in _PAUSE.finditer(record.text, start, end))
    said = (at for at in pauses if _has_digit(record.text[start:at]) and is_about(record.text[start:at]))
    return spans[0][0], next((at for at in said if len(marks.of_text(record.text[at:end])) > 1), end)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
