"""The pieces that the English rules are built from."""

NAME = r"(?-i:(?:(?:Dr|Mr|Mrs|Ms|Prof|St)\.? )?[A-ZÀ-Þ][\w'-]+(?:,? (?:(?:of|de|van|upon|&) )?[A-ZÀ-Þ][\w'-]+){0,3})"
_VAGUE = (
    r"it|its|this|that|these|those|them|you|your|him|her|his|their|me|what|how|when|where|why|who|which|if|to|so|too|very"
    r"|not|no|the|some|any|all|both|one|something|anything|everything|nothing|here|there|with|for|in|on|at|up|out|about"
    r"|as|like|i|we|they|he|she|is|are|was|but|because|being|having|more|much|enough|lol|again|by|than|my|such|also|itself|haha"
)
WORD = rf"(?!(?:{_VAGUE}|and|or)\b)[\w+#][\w+#'.-]*"
THING = rf"{WORD}(?: {WORD}){{0,2}}"
THINGS = rf"{THING}(?:(?:, |,? and |,? or ){THING}){{0,7}}"
PLACE = rf"(?:the )?{NAME}|(?!(?:fear|hope|denial|bed|town|pain|chaos|peace)\b){WORD}"
ADVERB = r"(?:(?:also|now|still|really|just|currently|actually|absolutely|recently|severely|very) )*"
