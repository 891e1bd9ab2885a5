"""A new password's hash, for the journal. It opens only with the hash that it replaced, and so only from a backup."""

import base64
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken

from accounts.digests import digest


def seal(new_hash: str, old_hash: str) -> str:
    return _cipher(old_hash).encrypt(new_hash.encode()).decode()


def unseal(sealed: str, old_hash: str) -> str | None:
    with suppress(InvalidToken):
        return _cipher(old_hash).decrypt(sealed).decode()
    return None


def _cipher(old_hash: str) -> Fernet:
    return Fernet(
        base64.urlsafe_b64encode(bytes.fromhex(digest("signs", old_hash)[:32] + digest("hides", old_hash)[:32]))
    )
