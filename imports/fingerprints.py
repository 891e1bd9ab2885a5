"""How a message is known again: in a second import, in a newer export, and after it was forgotten.

These are stored, and so are their tombstones. Changing one would let forgotten messages come back.
"""

import hashlib
from collections import Counter
from uuid import UUID

from imports.items import Conversation, Fact, RecordMark
from memories import language, ledger
from memories.models import Record


def plain(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def marks(conversation: Conversation) -> list[str]:
    """One for each message, whoever imports it.

    Where a format has no ids, a mark covers all the words up to its message, so a conversation that has grown starts
    with the marks that it had.
    """
    if conversation.marks:
        return conversation.marks
    if conversation.place:
        return [plain("natmem", message.id) for message in conversation.messages]
    found, seen, chain = [], Counter[str](), conversation.label
    for message in conversation.messages:
        words = plain(message.role, message.speaker, "".join(message.text.split()))
        if conversation.id:
            seen[message.id or words] += 1
            found.append(plain(conversation.id, message.id or words, seen[message.id or words]))
        else:
            found.append(chain := plain(chain, words))
    return found


def of_item(item: Conversation | Fact) -> str:
    """Tells the items of one import apart."""
    if isinstance(item, Fact):
        return plain("fact", item.owner, language.wording(item.text))
    return plain(item.id, item.part) if item.id else marks(item)[-1]


def keyed(member_id: UUID, mark: str) -> str:
    return ledger.tombstones.digest("import", member_id, mark)


def of_exported(member_id: UUID, source_id: object) -> str:
    """Of a message or document in natmem's own export."""
    return keyed(member_id, plain("natmem", source_id))


def of_record(record: Record) -> RecordMark:
    return RecordMark(kind=Record.Kind(record.kind), said_at=record.said_at, text_sha256=plain(record.text))
