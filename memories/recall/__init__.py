"""The read path: from a question to a verdict and a short list of evidence. docs/recall.md has the method."""

from memories.index import progress as reindex_progress
from memories.recall import mentions
from memories.recall.allergies import names_an_allergy
from memories.recall.elsewhere import project_that_knows
from memories.recall.embedding import PERHAPS_A_MEAL, PERHAPS_RISKY, PLAINLY_A_MEAL, PLAINLY_RISKY, meal_of, risk_of
from memories.recall.evidence import FRAMING, evidence_prefix, profile_text
from memories.recall.pipeline import Explanation, explain, recall
from memories.recall.profiles import profile
from memories.recall.quoting import to_the_point
from memories.recall.searching import Found, search
from memories.recall.stored import drop_cached
from memories.recall.support import not_from_memory
from memories.recall.values import Item, Question, Recall
from memories.recall.verdict import Verdict

__all__ = [
    "FRAMING",
    "PERHAPS_A_MEAL",
    "PERHAPS_RISKY",
    "PLAINLY_A_MEAL",
    "PLAINLY_RISKY",
    "Explanation",
    "Found",
    "Item",
    "Question",
    "Recall",
    "Verdict",
    "drop_cached",
    "evidence_prefix",
    "explain",
    "meal_of",
    "mentions",
    "names_an_allergy",
    "not_from_memory",
    "profile",
    "profile_text",
    "project_that_knows",
    "recall",
    "reindex_progress",
    "risk_of",
    "search",
    "to_the_point",
]
