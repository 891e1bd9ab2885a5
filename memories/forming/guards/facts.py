"""Checks where a proposal's words came from. What they mean is for the model to say, and for a person to overrule."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memories.forming.asking import Model
from memories.forming.guards import quotes
from memories.forming.guards.evidence import Evidence, Knows
from memories.forming.proposals import ProposedFact, ProposedUpdate
from memories.forming.scene import Scene
from memories.forming.transcript import as_evidence, clipped
from memories.forming.values import Update
from memories.language import cues
from memories.language.kin import ENGLISH_KIN, MY_KIN, with_synonyms
from memories.language.names import people_in
from memories.language.script import has_chinese, is_chinese
from memories.language.secrets import holds_secret
from memories.language.specifics import specifics, unsupported
from memories.language.statements import Claim, Quote
from memories.language.timing import dated
from memories.language.words import content_words, is_small_talk, share_retold

LONGEST_SENTENCE = 240

# Their household is "we" by another word.
_THE_SPEAKER = re.compile(
    r"(?:the )?(?:user|member|speaker)|i|me|myself|self|we|us|(?:the |my |our )?(?:household|family)"
    r"|我们?|用户|本人|自己|(?:我们?|咱们?|全)家|家[里庭]",
    re.IGNORECASE,
)
_THEIRS = re.compile(rf"^(?:my|our|(?:the )?user['’]s) |^(?={ENGLISH_KIN}$)|^(?:我们?的?|用户的)", re.IGNORECASE)


class Dropped(Exception):
    """Its argument names the guard, for the tally."""


def guarded(proposals: Sequence[ProposedFact], scene: Scene, knows: Knows, model: Model) -> list[Claim]:
    claims = []
    for proposal in proposals:
        try:
            claim = _claim(proposal, _quote(proposal, scene, model.is_trusted))
            claims.append(_sourced(claim, scene, knows, model.is_trusted))
        except Dropped as guard:
            model.tally[f"facts.dropped.{guard}"] += 1
    return claims


def confirmed(proposals: Sequence[ProposedUpdate], scene: Scene, model: Model) -> list[Update]:
    updates = []
    for proposal in proposals:
        own = (q for q in quotes.find(proposal.quote, scene.messages) if q.message.by_member)
        quote = next((q for q in own if not q.overlaps(*q.message.set_apart)), None)
        fact = scene.known[proposal.fact - 1] if 1 <= proposal.fact <= len(scene.known) else None
        if quote and fact and fact.last_said <= quote.moment and not model.engine.is_starter:
            # A source must bear its fact out alone, since the others may be deleted.
            is_whole = proposal.change != "repeated" or not unsupported(fact.value, as_evidence(quote.message))
            # A weak model picks any number, so it may ask only where the words touch the fact.
            touches = share_retold(fact.sentence, quote.text, besides=fact.subject) > 0 and not quote.is_borrowed
            if is_whole and (model.is_trusted or (touches and proposal.change != "repeated")):
                updates.append(Update(fact, proposal.change, quote, is_sure=model.is_trusted))
    model.tally["updates.dropped"] += len(proposals) - len(updates)
    return updates


def _quote(proposal: ProposedFact, scene: Scene, is_trusted: bool) -> Quote:
    if not (found := list(quotes.find(proposal.quote, scene.messages))):
        raise Dropped("no_quote")
    own = [quote for quote in found if quote.message.by_member and (is_trusted or not quote.is_borrowed)]
    if proposal.category == "promise":
        own += [q for q in found if not q.message.by_member and cues.is_commitment(q.sentence)]
    if not own:
        raise Dropped("not_own_words")
    return min(own, key=lambda quote: (quote.is_borrowed, quote.message.speaker.lower() != proposal.subject.lower()))


def _claim(proposal: ProposedFact, quote: Quote) -> Claim:
    speaker = quote.message.speaker
    subject, called, attribute, value, when, sentence = (
        " ".join(getattr(proposal, name).split())
        for name in ("subject", "called", "attribute", "value", "when", "sentence")
    )
    if is_small_talk(quote.text) or not (subject and attribute and value and content_words(sentence)):
        raise Dropped("empty")
    if any(map(holds_secret, (quotes.whole_clauses(quote), f"{attribute}: {value}", sentence, subject, when))):
        raise Dropped("secret")
    if not quote.message.by_member or _THE_SPEAKER.fullmatch(subject) or subject.lower() == speaker.lower():
        subject = speaker
    is_a_nickname = subject != speaker and content_words(called) - content_words(subject)
    return Claim(
        quote=quote,
        subject=_THEIRS.sub(lambda _: f"{speaker}的" if has_chinese(subject) else f"{speaker}'s ", subject),
        called=called if is_a_nickname and called.lower() in quote.message.text.lower() else "",
        attribute=attribute,
        value=value,
        time_words=when,
        sentence=sentence,
        # A weak model files an allergy among the likes, where no reply would be sure to see it.
        category="prohibition"
        if proposal.category == "preference" and re.search("allerg|过敏", sentence)
        else proposal.category,
        lasting=proposal.lasting,
    )


def _sourced(claim: Claim, scene: Scene, knows: Knows, is_trusted: bool) -> Claim:
    """Where only the model's wording strays, the member's own words stand in for it."""
    quote, message = claim.quote, claim.quote.message
    evidence = Evidence(quote, scene, knows, with_replies=is_trusted)
    if not evidence.names(claim.subject):
        raise Dropped("unknown_subject")
    if not evidence.gives_relation(claim):
        if not is_trusted:
            raise Dropped("invented_relation")
        # It may have read "my old man" rightly.
        claim = replace(claim, review="doubtful")
    for_value = evidence.lenders_of(f"it is {claim.value}")
    if evidence.lenders_of(claim.attribute.lower()) is None or (for_value is None and not is_trusted):
        raise Dropped("invented_specifics")
    if not is_trusted and _is_junk(claim):
        raise Dropped("malformed")
    for_sentence, left_out = evidence.lenders_of(claim.sentence), _left_out(claim, scene)
    is_translated = not has_chinese(claim.sentence) if is_chinese(quote.text) else is_chinese(claim.sentence)
    is_sound = message.by_member and evidence.touches(claim.sentence, claim.subject) and not (left_out or is_translated)
    is_sound = is_sound and (bool(claim.review) or evidence.gives_kin_in(claim))
    if for_sentence is not None and for_value is not None and is_sound:
        time_words = "" if evidence.lenders_of(f"it is {claim.time_words}") is None else claim.time_words
        claim = dated(replace(claim, time_words=time_words, lenders=for_value | for_sentence))
    else:
        words = clipped(quotes.whole_clauses(quote), LONGEST_SENTENCE)
        value = quote.text if for_value is None or for_value else claim.value
        # "The thursday that week" is no day that code can name.
        claim = dated(replace(claim, sentence=words, value=value, time_words=""), only_certain=for_sentence is None)
    if left_out and claim.subject == message.speaker and not cues.is_first_person(MY_KIN.sub("", quote.text)):
        claim = replace(claim, subject=left_out[0], called="")
    # In pasted words "I" is somebody else, and the member is asked unless they have said who.
    is_pasted = quote.overlaps(*message.set_apart) and cues.is_first_person(quote.sentence)
    is_introduced = claim.subject != message.speaker and content_words(claim.subject) & content_words(message.own_words)
    claim = replace(claim, subject=scene.cast.told_apart(claim.subject, claim.called, speaker=message.speaker))
    return replace(claim, review="doubtful") if is_pasted and not is_introduced else claim


def _left_out(claim: Claim, scene: Scene) -> list[str]:
    """The people whom the quote names and the fact does not, if it does not name the fact's subject instead."""
    words, speaker = claim.quote.text, claim.quote.message.speaker
    told = with_synonyms(" ".join([claim.sentence, *scene.cast.roles.get(claim.subject, ())])).lower()
    if claim.subject != speaker and share_retold(claim.subject, with_synonyms(words), besides=speaker) > 0:
        return []
    named = [name for name in people_in(words, scene.cast.roles) if name != speaker and name.lower() not in told]
    relative = MY_KIN.match(words) if claim.subject == speaker else None
    if relative and relative[1].lower() not in told:
        named.append(f"{speaker}的{relative[1]}" if has_chinese(relative[1]) else f"{speaker}'s {relative[1]}")
    return named


def _is_junk(claim: Claim) -> bool:
    """A model that has not understood the task files the request, or fills every field with the same words."""
    fields = {text.casefold().rstrip(".。") for text in (claim.subject, claim.attribute, claim.value)}
    words = quotes.whole_clauses(claim.quote)
    asks = (cues.is_question(words) or cues.is_request(words)) and not (
        cues.is_standing(words) or specifics(claim.value)
    )
    return len(fields) < 3 or asks or share_retold(f"{claim.attribute} {claim.value}", claim.quote.sentence) == 0
