"""Turns a proposed fact into a claim, or says why not. What fails is dropped, and what is doubtful awaits review."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memories.forming.attributes import has_ended, topic
from memories.forming.guards import quotes
from memories.forming.guards.prose import NARRATION
from memories.forming.proposals import ProposedFact
from memories.forming.rules.chinese import KIN as CHINESE_KIN
from memories.forming.rules.english import KIN as ENGLISH_KIN
from memories.forming.timing import dated
from memories.forming.transcript import clipped, testimony
from memories.forming.values import Claim, Message, Quote
from memories.language import cues
from memories.language.names import names
from memories.language.script import has_chinese, is_chinese
from memories.language.secrets import holds_secret
from memories.language.specifics import specifics, unsupported
from memories.language.words import content_words, is_small_talk, share_found

# Words that turn a remark into a statement about someone.
_STATING = (
    "named called likes dislikes prefers lives works uses owns plans promised longer 叫 名叫 喜欢 住 使用 计划"
    " 答应 不再"
)
_THE_SPEAKER = re.compile(r"(?:the )?(?:user|member|speaker)|i|me|myself|self|we|我们?|用户|本人|自己", re.IGNORECASE)
_THEIRS = re.compile(r"^(?:my|our|(?:the )?user['’]s) |^(?:我们?的?|用户的)", re.IGNORECASE)
_OF_ANOTHER = re.compile(
    rf"(?:he|she|they|his|her|my (?:{ENGLISH_KIN}))\b|[他她]|我(?:的|家)?(?:{CHINESE_KIN})", re.IGNORECASE
)
_OF_ONESELF = re.compile(rf"i\b|我(?![的家们]|{CHINESE_KIN})", re.IGNORECASE)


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
            claims.append(dated(replace(claim, review="doubtful" if _is_doubtful(claim, clause, messages) else "")))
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
        sentence = clipped(quote.sentence, 240)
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
    said = _said(claim.quote)
    thing = topic(claim.attribute, claim.value)
    parts = (claim.subject, claim.attribute, claim.value, claim.sentence)
    if is_small_talk(claim.quote.text) or not all(map(content_words, (claim.attribute, thing, claim.sentence))):
        raise Dropped("empty")
    if any(map(holds_secret, (clause, *parts))):
        raise Dropped("secret")
    # The subject may have been named in an earlier message, and be "she" in this one.
    named = f"{claim.quote.message.speaker}\n{testimony(messages)}"
    if not claim.subject or unsupported(claim.subject, named) or share_found(claim.subject, named) < 0.5:
        raise Dropped("unknown_subject")
    if unsupported(f"{claim.attribute.lower()}\nis {claim.value}", said) or unsupported(
        claim.sentence, f"{said}\n{named}"
    ):
        raise Dropped("invented_specifics")
    if share_found(thing, said) < 0.5 or share_found(thing, claim.sentence) < 0.5:
        raise Dropped("value_not_said")
    if _share_said(claim, f"{said}\n{named}") < 0.4:
        raise Dropped("sentence_not_said")
    if _only_asks(clause) and not cues.is_possessive(clause) and (cues.is_question(clause) or not specifics(thing)):
        raise Dropped("not_a_statement")


def _is_doubtful(claim: Claim, clause: str, messages: Sequence[Message]) -> bool:
    thing = topic(claim.attribute, claim.value)
    return (
        share_found(thing, _said(claim.quote)) < 0.75
        or _share_said(claim, _said(claim.quote)) < 0.7
        or bool(unsupported(claim.sentence, f"{_said(claim.quote)}\n{claim.subject}"))
        or _echoes_the_assistant(claim, messages)
        or _turns_it_round(claim, clause)
        or cues.is_hedged(claim.quote.sentence.partition(clause)[0] + clause)
        or cues.is_question(clause)
        or (_only_asks(clause) and not cues.is_possessive(clause))
        or _is_anothers(claim, clause)
        or cues.is_order_to_model(claim.sentence)
    )


def _said(quote: Quote) -> str:
    """The sentences around a quote, less any borrowed words, with who said them and when."""
    return testimony([replace(quote.message, text=quote.own_sentence, borrowed=(), by_member=True)])


def _share_said(claim: Claim, evidence: str) -> float:
    return share_found(claim.sentence, evidence, besides=f"{claim.subject} {_STATING} {NARRATION}")


def _echoes_the_assistant(claim: Claim, messages: Sequence[Message]) -> bool:
    """Whether the sentence has a word that only the assistant used."""
    replies = content_words(" ".join(message.text for message in messages if not message.by_member))
    echoed = content_words(claim.sentence) & replies - content_words(f"{claim.attribute} {_STATING} {NARRATION}")
    return claim.quote.message.by_member and any(share_found(word, testimony(messages)) == 0 for word in echoed)


def _turns_it_round(claim: Claim, clause: str) -> bool:
    """Whether a "not" was lost or added between the words and the fact."""
    words = f"{clause}. {claim.quote.text}"
    if has_ended(claim.value):
        return not (cues.is_negative(words) or cues.is_ending(words))
    if cues.is_negative(claim.sentence):
        return not cues.is_negative(words)
    return cues.is_negative(clause) or cues.is_negative(claim.value)


def _only_asks(clause: str) -> bool:
    return (cues.is_question(clause) or cues.is_request(clause)) and not cues.is_standing(clause)


def _is_anothers(claim: Claim, clause: str) -> bool:
    if claim.subject != claim.quote.message.speaker:
        relative = claim.subject.removeprefix(claim.quote.message.speaker)
        return bool(_OF_ONESELF.match(clause)) and share_found(relative, clause) == 0
    if any(clause.startswith(name) and name not in claim.sentence for name in names(clause)):
        return True
    # "My sister is vegan" is a fact about the speaker only if it is told as one about their sister.
    other = _OF_ANOTHER.match(clause)
    return other is not None and (not content_words(other[0]) or share_found(other[0], claim.sentence) < 1)
