"""What a person does to a memory. A change of words is a new version; the old one stays as history.

An action trusts its caller to have come by the record rightly: a member through `get`, an admin inside a crossing.
"""

from memories.ledger.access import get, get_all
from memories.ledger.changes import announce_change, owners
from memories.ledger.copies import copies_of, flag_copies, shared_versions
from memories.ledger.history import history_of
from memories.ledger.marks import pin, set_expiry, set_promise
from memories.ledger.sharing import audiences, share
from memories.ledger.versions import Overtaken, correct, restore, retract
from memories.ledger.writing import LONGEST_FACT, add, remember

__all__ = [
    "LONGEST_FACT",
    "Overtaken",
    "add",
    "announce_change",
    "audiences",
    "copies_of",
    "correct",
    "flag_copies",
    "get",
    "get_all",
    "history_of",
    "owners",
    "pin",
    "remember",
    "restore",
    "retract",
    "set_expiry",
    "set_promise",
    "share",
    "shared_versions",
]
