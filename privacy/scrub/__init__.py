"""Removes deleted bytes from the data folder.

PostgreSQL only marks a deleted row as dead. Its words stay in the table, its indexes, the planner's statistics and the
write-ahead log, until each of those is written anew.
"""

from privacy.scrub.pipeline import LIMITS, is_due, run

__all__ = ["LIMITS", "is_due", "run"]
