"""Turns a proposed fact into a claim, or says why not. What fails is dropped, and what is doubtful awaits review."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memories.forming.attributes import topic, with_synonyms
from memories.forming.guards import quotes
from memories.forming.guards.doubts import is_doubtful, only_asks
from memories.forming.guards.prose import NARRATION
from memories.forming.proposals import ProposedFact
from memories.forming.timing import dated
from memories.forming.transcript import clipped, testimony
from memories.forming.values import Claim, Message, Quote
from memories.language import cues
from memories.language.script import has_chinese, is_chinese
from memories.language.secrets import holds_secret
from memories.language.specifics import specifics, unsupported
from memories.language.words import content_words, is_small_talk, share_found, share_retold

LONGEST_ATTRIBUTE = 6
LONGEST_SENTENCE = 240

# Words that turn a remark into a statement about someone.
_STATING = (
    "named called likes dislikes prefers lives works uses owns plans promised longer 叫 名叫 喜欢 住 使用 计划"
    " 答应 不再"
)
_THE_SPEAKER = re.compile(r"(?:the )?(?:user|member|speaker)|i|me|myself|self|we|我们?|用户|本人|自己", re.IGNORECASE)
_THEIRS = re.compile(r"^(?:my|our|(?:the )?user['’]s) |^(?:我们?的?|用户的)", re.IGNORECASE)


class Dropped(Exception):
    """Its argument names the guard, for the tally."""


def guarded(proposals: Sequence[ProposedFact], messages: Sequence[Message], tally: Counter[str]) -> list[Claim]:
    claims = []
    for proposal in proposals:
        try:
            claim = _claim(proposal, _quote(proposal, messages))
            clause = quotes.clause_about(topic(claim.attribute, claim.value), claim.quote)
            _check(claim, clause, messages)
        except Dropped as guard:
            tally[f"facts.dropped.{guard}"] += 1
        else:
            claims.append(dated(_settled(claim, clause, messages)))
    return sorted(claims, key=lambda claim: claim.quote.moment)


def _quote(proposal: ProposedFact, messages: Sequence[Message]) -> Quote:
    found = list(quotes.find(proposal.quote, messages))
    if not found:
        raise Dropped("no_quote")
    own = [quote for quote in found if quote.message.by_member and not quote.is_borrowed]
    if proposal.category == "promise":
        own += [q for q in found if not q.message.by_member and cues.is_commitment(q.sentence)]
    if not own:
        raise Dropped("not_own_words")
    return next((quote for quote in own if quote.message.speaker.lower() == proposal.subject.lower()), own[0])


def _claim(proposal: ProposedFact, quote: Quote) -> Claim:
    speaker = quote.message.speaker
    subject, attribute, value, sentence = (
        " ".join(text.split()) for text in (proposal.subject, proposal.attribute, proposal.value, proposal.sentence)
    )
    if not quote.message.by_member or _THE_SPEAKER.fullmatch(subject) or subject.lower() == speaker.lower():
        subject = speaker
    # A fact stays in the language that it was said in. The assistant's promise is only ever its own words.
    if not quote.message.by_member or (not has_chinese(sentence) if is_chinese(quote.text) else is_chinese(sentence)):
        sentence = clipped(quotes.whole_clauses(quote), LONGEST_SENTENCE)
    return Claim(
        quote=quote,
        subject=_THEIRS.sub(lambda _: f"{speaker}的" if has_chinese(subject) else f"{speaker}'s ", subject),
        attribute=attribute,
        value=value,
        sentence=sentence,
        category=proposal.category,
        tags=tuple(dict.fromkeys(t.strip().lower() for t in proposal.tags if t.strip() and not specifics(t.lower()))),
        importance=proposal.importance / 5 - 0.1,
        lasting=proposal.lasting,
        self_view=proposal.self_view,
    )


def _check(claim: Claim, clause: str, messages: Sequence[Message]) -> None:
    said = quotes.said_around(claim.quote)
    thing = topic(claim.attribute, claim.value)
    parts = (claim.subject, claim.attribute, claim.value, claim.sentence)
    if is_small_talk(claim.quote.text) or not all(map(content_words, (claim.attribute, thing, claim.sentence))):
        raise Dropped("empty")
    # A model that has not understood the fields fills them all with the same words.
    label = content_words(claim.attribute)
    if (
        len(label) > LONGEST_ATTRIBUTE
        or label == content_words(claim.subject)
        or claim.attribute in (claim.sentence, claim.value)
    ):
        raise Dropped("malformed")
    if any(map(holds_secret, (clause, *parts))):
        raise Dropped("secret")
    # The subject may have been named in an earlier message, and be "she" in this one.
    named = with_synonyms(f"{said}\n{testimony(messages)}")
    if not claim.subject or unsupported(claim.subject, named) or share_found(claim.subject, named) < 0.6:
        raise Dropped("unknown_subject")
    if unsupported(f"it is {claim.value}", said) or unsupported(claim.sentence, named):
        raise Dropped("invented_specifics")
    if share_found(thing, said) < 0.5 or not _tells_of(thing, claim.sentence):
        raise Dropped("value_not_said")
    if _share_said(claim, named, besides=claim.attribute) < 0.4:
        raise Dropped("sentence_not_said")
    if only_asks(clause) and not cues.is_possessive(clause) and (cues.is_question(clause) or not specifics(thing)):
        raise Dropped("not_a_statement")


def _settled(claim: Claim, clause: str, messages: Sequence[Message]) -> Claim:
    """Where the model's sentence strays from the message, the member's own words stand in for it if they can."""
    said = with_synonyms(quotes.said_around(claim.quote))
    strays = (
        _share_said(claim, said) < 0.7
        or bool(unsupported(claim.sentence, f"{said}\n{claim.subject}"))
        or _echoes_the_assistant(claim, messages)
    )
    words = quotes.whole_clauses(claim.quote)
    stands_alone = (
        claim.subject == claim.quote.message.speaker
        or share_found(claim.subject, words, besides=claim.quote.message.speaker) == 1
    )
    if is_doubtful(claim, clause) or (
        strays and not (stands_alone and _tells_of(topic(claim.attribute, claim.value), words))
    ):
        return replace(claim, review="doubtful")
    return replace(claim, sentence=clipped(words, LONGEST_SENTENCE)) if strays else claim


def _tells_of(thing: str, text: str) -> bool:
    return share_found(thing, text) >= 0.5 or bool(specifics(thing) and not unsupported(thing, text))


def _share_said(claim: Claim, evidence: str, besides: str = "") -> float:
    return share_retold(claim.sentence, evidence, besides=f"{besides} {claim.subject} {_STATING} {NARRATION}")


def _echoes_the_assistant(claim: Claim, messages: Sequence[Message]) -> bool:
    """Whether the sentence has a word that only the assistant used."""
    replies = content_words(" ".join(message.text for message in messages if not message.by_member))
    echoed = content_words(claim.sentence) & replies - content_words(f"{claim.attribute} {_STATING} {NARRATION}")
    return claim.quote.message.by_member and any(share_found(word, testimony(messages)) == 0 for word in echoed)
