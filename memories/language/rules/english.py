"""Plain statements in English: who the clause is about, then what it says of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memories.language.dates.english import MONTHS
from memories.language.kin import ENGLISH_KIN as KIN
from memories.language.names import is_description
from memories.language.rules.english_parts import ADVERB, NAME, PLACE, THING, THINGS, WORD
from memories.language.rules.finding import Finding
from memories.language.specifics import specifics
from memories.language.statements import Category

OPENING = re.compile(
    r"(?:[-*•] )?(?:(?:and|but|so|also|oh|ok|okay|well|hi|hello|hey|yes|no|btw|fyi|by the way|actually|anyway|now"
    r"|[@＠]\w+|update|correction|for the record|just so you know|(?:please )?(?:remember|note|keep in mind)"
    r"(?: that)?)\b[,:!]? +)*",
    re.IGNORECASE,
)

_TAIL = re.compile(
    r"(?: (?:now|too|as well|these days|btw|by the way|though|a lot|very much|for now|this time|yesterday|today"
    r"|last (?:week|month)|this (?:week|month))){1,8}$",
    re.IGNORECASE,
)
_IS = r"(?:am|is|are) " + ADVERB
_NOT = r"(?:don'?t|do not|doesn'?t|does not|can'?t|cannot) "
_JOBS = (
    r"(?:\w+ )?(?:nurse|doctor|teacher|engineer|developer|programmer|designer|student|lawyer|accountant|chef|dentist"
    r"|pharmacist|electrician|plumber|architect|researcher|scientist|journalist|librarian|midwife|translator|farmer|vet)"
)
# "I moved to Linux" is no change of home.
_NOT_A_PLACE = (
    r"(?!(?:linux|windows|mac\w*|ubuntu|android|i(?:os|phone)|python|rust|go|postgres\w*|vim|neovim|emacs"
    r"|vs ?code|firefox"
    r"|chrome|gmail|aws|azure|marketing|sales|hr|finance|plan|step|chapter|\w+day)\b)"
)

# What follows the subject, the attribute that it gives, and its category.
_PREDICATES: list[tuple[str, str, Category]] = [
    (rf"{_IS}allergic to (?P<values>{THINGS})", "allergy", "prohibition"),
    (
        rf"ha(?:ve|s) an? (?:severe |mild )?(?!(?:bad|new|food|severe|mild) )(?P<value>{THING}) allergy",
        "allergy",
        "prohibition",
    ),
    (rf"{_IS}(?:a )?(?P<value>vegan|vegetarian|pescatarian)", "diet", "preference"),
    (
        rf"{_IS}(?:a )?(?P<value>diabetic|coeliac|celiac|asthmatic|(?:lactose|gluten)[ -]intolerant)",
        "condition",
        "prohibition",
    ),
    (rf"{_IS}(?P<value>(?:left|right)[ -]handed)", "dominant hand", "identity"),
    (rf"(?:{_IS}|turned )(?P<value>\d\d?)(?: years old)", "age", "identity"),
    (rf"{_IS}an? (?P<value>{_JOBS})", "job", "identity"),
    (rf"works? as an? (?P<value>{THING})", "job", "identity"),
    (
        rf"(?:works? (?:as an? {THING} )?|{_IS}an? {_JOBS} )(?:at|for) (?:the )?(?P<value>{NAME})",
        "employer",
        "identity",
    ),
    (rf"(?:lives? in|{_IS}(?:based|living) in) (?P<value>{PLACE})", "home", "identity"),
    (
        rf"(?:ha(?:ve|s) {ADVERB})?(?:moved|relocated) (?:from {NAME} )?to {_NOT_A_PLACE}(?P<value>{NAME})",
        "home",
        "identity",
    ),
    (r"lives? at (?P<value>\d+\w? [\w ,]{3,60})", "address", "identity"),
    (rf"was born in (?!(?:{'|'.join(MONTHS)})\b|\d)(?P<value>{PLACE})", "birthplace", "identity"),
    (rf"(?:{_IS}(?:originally )?from|comes? from|grew up in) (?P<value>{NAME})", "hometown", "identity"),
    (rf"speaks? (?P<values>{NAME}(?:,? and {NAME})?)", "speaks", "identity"),
    (rf"plays? (?:the )?(?!an? )(?P<values>{THINGS})", "plays", "preference"),
    (rf"uses? (?P<values>{NAME}(?: and {NAME})?)(?: for (?:my )?{THING})?", "uses", "preference"),
    (rf"(?:{_NOT}|never )(?:eat|drink)s? (?P<values>{THINGS})", "avoids", "prohibition"),
]
_COMPILED = [(re.compile(ADVERB + pattern, re.IGNORECASE), name, category) for pattern, name, category in _PREDICATES]
_OPINION = re.compile(
    rf"{ADVERB}(?:(?P<likes>(?:love|like|enjoy|adore)s?)|(?:hate|dislike|detest)s?|{_NOT}{ADVERB}(?:like|stand|enjoy))"
    rf" (?!an? |(?:option|version|number|idea|plan)\b)(?P<values>{THINGS})(?: any ?more)?",
    re.IGNORECASE,
)
_ENDED = re.compile(
    rf"{ADVERB}(?:(?P<be>am|is) (?:no longer (?P<a>.+)|not (?P<b>.+?)(?: any ?more)?)|no longer (?P<c>.+)"
    rf"|{_NOT}(?P<d>.+) any ?more)",
    re.IGNORECASE,
)
_SELF = re.compile(
    r"I (?P<said>.+)|I(?P<short>'?m|'ve) (?P<rest>.+)|we (?P<shared>(?:\w+ )?(?:live|moved) .+)", re.IGNORECASE
)
_RELATIVE = re.compile(rf"my (?P<kin>{KIN})(?:,? (?P<name>{NAME}),?)? (?P<said>.+)", re.IGNORECASE)
_INTRODUCED = re.compile(rf"(?P<name>{NAME}) is my (?P<kin>{KIN})")
_NAMED = re.compile(rf"(?!My |Our )(?P<name>{NAME}) (?P<said>(?:is|has) .+)")
_OF_ANYONE = ("allergy", "diet", "condition")
_CALLED = re.compile(
    rf"(?:my (?P<kin>{KIN})(?:'s name is| is called| is named| is)|I have an? (?P<had>{KIN}) (?:called"
    rf"|named)) (?P<name>{NAME})",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(
    rf"(?:(?:my|our) (?:(?P<kin>{KIN})'s )?|(?P<name>{NAME})'s (?=.*\d))(?:new |current )?"
    rf"(?P<attribute>{WORD}(?: {WORD}){{0,4}}?(?: (?:for|at) (?:the |my )?{THING})?)"
    r" (?:is|(?:has )?changed to|has moved to) (?:now |still |actually |called )?(?P<value>[^?]{1,80})",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    rf"I(?:'ve| have)? promised? (?:(?:{NAME}|my {KIN}) )?(?:to|(?:that )?I(?:'d|'ll| would| will)) "
    rf"(?P<value>\w+ .{{3,120}})",
    re.IGNORECASE,
)
# These open a remark about the conversation or the moment, not a fact about the speaker.
_PASSING = re.compile(
    r"\b(?:question|problem|issue|point|guess|answer|error|output|result|input|concern|worry|understanding|idea|thought"
    r"|bad|mistake|request|task|query|prompt|message|reply|response|attempt|turn|move|day|morning|mood|head|brain|life"
    r"|battery|function|variable|script|test|build|loop|array|list|string|plan|take|feeling|thing|part|one|advice|reasoning)$|^code$",
    re.IGNORECASE,
)
# After these, a plain word is a value and not a complaint: "my editor is vim", but "my laptop is slow".
_NAMING = re.compile(
    r"^favou?rite |^preferred |\b(?:name|nickname|colou?r|type|size|major|hobby|editor|pronouns?|sign)$", re.IGNORECASE
)
_NOT_A_VALUE = re.compile(
    r"(?:not|no|so|too|very|really|quite|a bit|always|never|that|what|like|just|only|getting|being|down|up"
    r"|over|off|from|with|to"
    r"|wrong|broken|weird|fine|bad|good|great|hard|long|(?-i:[a-z]+ing|[a-z]{3,}ed))\b|.*\b(?:late|ago|than|but|and|when|if|not)\b|.*%",
    re.IGNORECASE,
)
_APPOINTMENT = re.compile(r"\b(?:appointment|meeting|flight|train|exam|interview|party|wedding|trip)$")


def read(clause: str) -> list[Finding]:
    if promise := _PROMISE.fullmatch(clause):
        return [Finding("promise", promise["value"], "promise")]
    clause = _TAIL.sub("", clause)
    if (called := _CALLED.fullmatch(clause)) and not is_description(called["name"]):
        return [_relationship(called["kin"] or called["had"], called["name"])]
    if own := _SELF.fullmatch(clause):
        verb = "have" if own["short"] == "'ve" else "am"
        return list(_said(own["said"] or own["shared"] or f"{verb} {own['rest']}"))
    if (relative := _RELATIVE.fullmatch(clause)) and (findings := list(_said(relative["said"]))):
        name, kin = relative["name"] or "", relative["kin"].lower()
        return [replace(finding, name=name, relative=kin, self_view=False) for finding in findings]
    if (introduced := _INTRODUCED.fullmatch(clause)) and specifics(clause):
        return [_relationship(introduced["kin"], introduced["name"])]
    if (named := _NAMED.fullmatch(clause)) and specifics(f"{named['name']} is"):
        # Of someone who is only named, just what must not be served to them: the rest may be news or trivia.
        return [
            replace(r, name=named["name"], self_view=False) for r in _said(named["said"]) if r.attribute in _OF_ANYONE
        ]
    match = _ATTRIBUTE.fullmatch(clause)
    return list(_attribute(match)) if match and (not match["name"] or specifics(f"{match['name']} is")) else []


def _said(predicate: str) -> Iterator[Finding]:
    if opinion := _OPINION.fullmatch(predicate):
        for thing in _listed(opinion["values"]):
            feeling = "likes" if opinion["likes"] else "dislikes"
            yield Finding(f"opinion of {thing}", feeling, "preference", among=opinion["values"], self_view=True)
    elif ended := _ENDED.fullmatch(predicate):
        was = f"{ended['be'] or ''} {ended['a'] or ended['b'] or ended['c'] or ended['d']}".strip()
        yield from (replace(finding, value=f"no longer {finding.value}", category="identity") for finding in _said(was))
    else:
        for pattern, attribute, category in _COMPILED:
            if match := pattern.fullmatch(predicate):
                among = match.groupdict().get("values", "")
                for value in _listed(among) if among else [match["value"]]:
                    yield Finding(attribute, value, category, among=among, self_view=attribute == "avoids")


def _attribute(match: re.Match[str]) -> Iterator[Finding]:
    attribute, value = match["attribute"].lower(), match["value"]
    if (
        _PASSING.search(attribute)
        or _NOT_A_VALUE.match(value)
        or len(value.split()) > 8
        or re.match(rf"{KIN}\b", attribute)
    ):
        return
    named = specifics(f"it is {value}") and (
        not value[0].islower() or re.match(r"(?:an?|the|at|on|in) |\S*[\d@]", value)
    )
    if (named and not is_description(value)) or (_NAMING.search(attribute) and re.fullmatch(THING, value)):
        category: Category = "preference" if attribute.startswith(("favo", "preferred")) else "identity"
        yield Finding(
            attribute,
            value,
            "event" if _APPOINTMENT.search(attribute) else category,
            name=match["name"] or "",
            relative=(match["kin"] or "").lower(),
            one_value=not attribute.startswith(("other ", "second ")),
        )


def _relationship(kin: str, name: str) -> Finding:
    return Finding(re.sub("^(?:new|other) ", "", kin.lower()), name, "relationship")


def _listed(things: str) -> list[str]:
    return re.split(r",? (?:and|or) |, ", things)
