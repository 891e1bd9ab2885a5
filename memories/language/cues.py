"""Small words that change what a sentence commits its speaker to."""

import re
from collections.abc import Callable

from memories.language.script import simplified


def _cue(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern, re.IGNORECASE | re.ASCII)
    return lambda text: compiled.search(simplified(text).replace("’", "'")) is not None


is_one_off = _cue(
    r"\b(?:this once|this time|this one time|for now|for the moment|for the time being|one[- ]off|one time only"
    r"|for once|special occasion|an exception"
    r"|temporar(?:y|ily)|(?:just|only|for) (?:for )?(?:today|tonight|tomorrow|this \w+)"
    r"|(?:today|tonight|this \w+) only)\b"
    r"|这一?[次回]|[就只仅][^，。]{0,4}一[次回]|特殊情况|这一?趟|仅此|暂时|临时|破个?例|例外|下不为例|[就只仅]限?(?:今天|今晚|明天|这周|本周)"
)
is_standing = _cue(
    r"\b(?:always|never|from (?:now|here) on|in future|going forward|for good|by default|every|whenever|usually"
    r"|no exceptions)\b|以后|今后|往后|一律|永远|总是|每|从不|从来|默认|绝不|一向"
)
is_change = _cue(
    r"\b(?:now|new|moved?|moving|switch\w*|chang\w+|instead|no longer|any ?more|these days|updated?|correction"
    r"|rescheduled|replaced|raised|from now on|actually|nowadays|swapped|traded|upgraded|postponed|pushed|upped"
    r"|increased|reduced|(?:gone|went) (?:up|down)|(?:took|taken) over|as of)\b|推迟|提前到|延期|调整|[加减]到"
    r"|现在|改|换|搬|不再|新|如今|更正|[涨降调挪转][到成]"
)
is_ending = _cue(
    r"\b(?:no longer|any ?more|stopped|quit|gave up|given up|left|sold|cancell?ed)\b|不再|戒|[不没].{1,12}了|[辞卖退停]"
)
is_denial = _cue(
    r"\bI(?:'ve| have)? never (?:did|have|was|had|said|been|[a-z]+ed)\b|\bI did(?:n't| not) (?:ever|say)\b"
    r"|\b(?:was|is) never (?:true|the case)\b|从来?[就都]?[没未]|[我本根]就?没有?.{0,8}过"
)
is_hedged = _cue(
    r"\b(?:if|unless|maybe|perhaps|probably|might|i think|i guess|not sure|thinking (?:of|about)|considering"
    r"|hop(?:e|ing)"
    r"|said|says|thinks|claims?|apparently|supposedly|in the game)\b|如果|要是|万一|也许|可能|大概|好像|考虑"
    r"|听说|据说|以为"
    r"|[他她们人]说"
)
is_question = _cue(
    r"[?？][\s!！)]*$|[吗呢么][。！]?$|是不是|有没有|什么|多少|怎么|哪[里个儿]"
    r"|(?<![没有])[啥咋](?![都也的])|几[点号]|[周期拜]几|来着|[在住去]哪(?![都也])"
    r"|^[ *-]*(?:(?:what|which|how (?:m\w+|old|long))(?: \w+){0,2} (?:is|are|was|do|does|did|am|have)|who(?:'?s| is))\b"
    r"|^[ *-]*(?:(?:what|where|when|why|how)(?:'?s| (?:is|are|was|do|does|did|can|should|would|much|many))"
    r"|(?:am|do|did|can|could|should|would|is|are) (?:i|you|we|my|it|there))\b"
)
is_request = _cue(
    r"^[ *-]*(?:please |pls |now |ok |and )*(?:write|draft|make|give|tell|show|explain|list|find|help|suggest|recommend"
    r"|convert|calculate|create|fix|plan|describe|define|compare|need|name|generate)\b"
    r"|^[ *-]*(?:请|再|麻烦你?)?(?:帮|给我|写|推荐|解释|介绍|列|算|讲|查)"
)
is_commitment = _cue(
    r"\b(?:I|we)(?:'ll| will| shall| promised?| owe| agreed| said I|'ve promised| have to| must|'m going to)\b"
    r"|\bI'd\b|答应|保证|承诺|说好|我们?[^，。]{0,10}[会要得]"
)
is_first_person = _cue(r"\b(?:i|im|ive|my|mine|me|we|our|us)\b|我|咱|俺|本人")
is_addition = _cue(r"\b(?:also|too|as well|another|second|added)\b|也|还|另|又|第二")
is_assent = _cue(
    r"^\W*(?:yes|yeah|yep|ok|okay|sure|fine|agreed?|no|nope|me|same|i(?:'ll|'m in| will| can)|ill|will do|on it"
    r"|done|count me|works for me|sounds good)(?![a-z])|^\W*\+1|^👍"
    r"|^(?:好|行|可以|同意|没问题|不行|收到|我[来去也可]|算我)"
)
