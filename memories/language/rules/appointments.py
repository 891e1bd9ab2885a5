"""A note as one writes it on a calendar: a few words, and a coming day. It stands in where no model can read."""

import re

from memories.language import commands
from memories.language.cues import is_hedged, is_question, is_request
from memories.language.schedules import Told, is_called_off, scheduled
from memories.language.schedules.mentions import mention_in
from memories.language.secrets import holds_secret
from memories.language.statements import Claim, Message, Quote
from memories.language.timing import dated
from memories.language.words import content_words

LONGEST = 120
MOST_WORDS = 6
# Without them, a change has the topic of what it changes.
_AROUND_THE_TOPIC = re.compile(
    r"(?i)\b(?:is|are|has|have|got|been|was|now|on|at|to|the|a|an|my|our|i|we|from|same time|instead"
    r"|moved?|changed|rescheduled|pushed)\b|['’](?:s|ve)\b|[改挪推][到成]|[我了的要去在是]|[^\w\s'’]"
)
_ASKS_FOR_MORE = re.compile(r"(?i)\bremind|\byou\b|提醒|叫我|你|帮")


def read(message: Message) -> list[Claim]:
    if not message.by_member or commands.to_remember(message.text):
        return []
    quotes = [Quote(message, start, end) for start, end in message.sentences if end - start <= LONGEST]
    return [claim for quote in quotes if (claim := _claim(quote))]


def _claim(quote: Quote) -> Claim | None:
    text, now = quote.text, quote.message.said_at
    said = mention_in(text, now)
    if not (said.clock or said.is_a_day_number or (re.search(r"\d", said.named) and not said.is_vague)):
        return None
    doubts = (is_question, is_request, is_hedged, is_called_off, holds_secret, _ASKS_FOR_MORE.search)
    when = scheduled(Told(text, now, "event"))
    if quote.is_borrowed or any(doubt(text) for doubt in doubts) or not (when and next(when.onwards(now), None)):
        return None
    rest = "".join(" " if any(start <= at < end for start, end in said.spans) else c for at, c in enumerate(text))
    topic = " ".join(_AROUND_THE_TOPIC.sub(" ", rest).split())
    if not 0 < len(content_words(topic)) <= MOST_WORDS:
        return None
    value, sentence = text[said.spans[0][0] : said.spans[-1][1]].strip(), text[0].upper() + text[1:]
    who = quote.message.speaker
    return dated(
        Claim(quote=quote, subject=who, attribute=topic, value=value, sentence=sentence, category="event", by_rule=True)
    )
