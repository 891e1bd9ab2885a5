"""Hiding keys, tokens and passwords. The codes of doors and lockers are things to remember, and stay."""

import re

from memories.language.script import Span, sentences

MASK = "•"
# So many characters before a secret are kept with it, since they say what it opens.
LEAST_LEAD = 20
_PAUSE = re.compile(", |，")

_KEYS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<![\w-])(?:"
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,200}\d|[\w-]{0,200}[A-Z])[\w-]{12,}"
    r"|(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-|xox[a-z]-|xapp-|whsec_|gsk_|natmem_|ya29\.|SG\.)"
    r"(?=[\w.-]{0,200}[\dA-Z])[\w.-]{15,}[\w-]"
    r"|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}"
    r"|AIza[\w-]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|\d{8,10}:AA[\w-]{30,}"
    r")",
    re.ASCII,
)
_IN_PLACE = re.compile(
    r"://[^\s:/@]{0,100}:(?P<url>[^\s/]{1,200})@"
    r"|\b(?:Bearer|Authorization: (?:Basic|Token)) +(?P<header>[\w.~+/=-]{12,})",
    re.ASCII,
)
_LONG_RUN = re.compile(r"(?<![\w/.+-])[\w+-]{32,}={0,2}", re.ASCII)
_LABELLED = re.compile(
    r"(?P<label>pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pw|pin)(?: code| number)?|secret(?:[ _-]?(?:access[ _-]?)?key)?"
    r"|(?:api|access|private|licen[cs]e|recovery)[ _-]?key|token|密码|口令|密钥|秘钥|令牌)(?![a-z])"
    r"(?P<purpose> (?:for|to|on|at|of)(?: [\w.'@-]{1,40}){1,4}?(?= is| was| ?[:=]))?"
    r"""(?P<link>["']? ?[:=：] ?| (?:is|was)(?: now| still)?:? | (?:has )?(?:changed )?to |"""
    r" ?(?:现在|还)?(?:是|为|[改换设][成为]了?)[:：]? ?| ?)"
    r"""(?:["“'`](?P<quoted>[^"”'`\n]{1,200})["”'`]|(?P<bare>[!-~]{0,200}[\w!#$%&*+=@^~/-]))""",
    re.IGNORECASE | re.ASCII,
)
_OF_A_LOCK = re.compile(r"\b(?:door|locker|gate|garage|padlock|lock|safe|alarm|shed)\b|(?<![部专邮解])[门柜锁箱]", re.I)
_ENDS_CLAUSE = re.compile(r" ?(?:[.,;\n，。；]|$)")
_NOT_A_PASSWORD = re.compile(
    r"wrong|incorrect|correct|right|invalid|weak|strong|long|short|safe|secure|required|missing|empty|blank|none|null"
    r"|true|false|str|string|what|different|fine|ok|there|here|it|that|this|secret|private|lost|forgotten|reset|\w+(?:ed|ing)",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    """The text with each secret's characters replaced, one for one, so that offsets into it still hold."""
    spans = [match.span() for match in _KEYS.finditer(text)]
    spans += [match.span(match.lastgroup or 0) for match in _IN_PLACE.finditer(text)]
    spans += [match.span() for match in _LONG_RUN.finditer(text) if _looks_random(match[0])]
    spans += [
        match.span("quoted" if match["quoted"] else "bare") for match in _LABELLED.finditer(text) if _gives(match)
    ]
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def secret_clauses(text: str) -> list[Span]:
    """The stretches that give a secret and say what it is for: a sentence, or of a long one the part around it."""
    if (masked := mask(text)) == text:
        return []
    spans = []
    for start, end in sentences(masked):
        if hidden := [at for at in range(start, end) if masked[at] != text[at]]:
            pauses = [pause.end() for pause in _PAUSE.finditer(masked, start, end)]
            first = max([start, *(at for at in pauses if at <= hidden[0] - LEAST_LEAD)])
            spans.append((first, min([end, *(at for at in pauses if at > hidden[-1])])))
    return [(start, start + len(text[start:end].rstrip(", ，"))) for start, end in spans]


def holds_secret(text: str) -> bool:
    """Whether the text has a secret in it, in the open or already masked."""
    return MASK * 3 in mask(text)


def _looks_random(run: str) -> bool:
    """A long name changes between capitals, small letters and digits a few times; a key does so all along."""
    changes = len(re.findall(r"[A-Z][a-z]*|[a-z]+|\d+", run))
    return changes > len(run) / 3 and all(re.search(kind, run) for kind in ("[A-Z]", "[a-z]", r"\d"))


def _gives(match: re.Match[str]) -> bool:
    """Whether what follows a word such as "password" is one, rather than talk about one."""
    before = re.split(r"[.,;\n，。；]", match.string[max(0, match.start() - 16) : match.start()])[-1]
    if _OF_A_LOCK.search(before + (match["purpose"] or "")):
        return False
    label, link, value = match["label"].lower(), match["link"].strip(), match["quoted"] or match["bare"]
    if match["quoted"] and link:
        return True
    if len(value) < (8 if label in ("token", "secret") else 4):
        return False
    if re.search(r"\d", value):
        return bool(match["link"]) or not label.isascii()
    if not link or label.startswith("pin") or _NOT_A_PASSWORD.fullmatch(value):
        return False
    if link.endswith("=") or re.search(r"[!#$%&*+@^_]|[a-z][A-Z]", value):
        return True
    return label not in ("token", "secret") and link != "to" and bool(_ENDS_CLAUSE.match(match.string, match.end()))
