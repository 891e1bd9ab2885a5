"""The read path: from a question to a verdict and a short list of evidence."""

from memories.recall.evidence import evidence_prefix, profile, profile_text
from memories.recall.pipeline import recall
from memories.recall.values import Item, Question, Recall, Verdict

__all__ = ["Item", "Question", "Recall", "Verdict", "evidence_prefix", "profile", "profile_text", "recall"]
