"""The backup file: a ZIP whose comment ends in the SHA-256 of every byte before it.

An encrypted one holds that same ZIP, encrypted with age to a new key, and that key under the passphrase. pyrage
streams only to a key, and `age -d -i key.age` opens such a pair without natmem.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pyrage
from django.conf import settings

from accounts.errors import Refused
from operations import folders

MARK = b"natmem backup, sha256 "
DIGEST_LENGTH = 64
KEY, CONTENT = "key.age", "backup.zip.age"
age: Any = pyrage


class NeedsPassphrase(Refused):
    pass


@contextmanager
def writing(path: Path, passphrase: str) -> Iterator[ZipFile]:
    with folders.replacing(path) as file:
        if not passphrase:
            with _sealed(file, ZIP_DEFLATED) as archive:
                yield archive
            return
        with tempfile.TemporaryFile(dir=settings.TEMP_DIR) as plain:
            with _sealed(plain, ZIP_DEFLATED) as archive:
                yield archive
            _encrypt(plain, file, passphrase)


@contextmanager
def reading(path: Path, passphrase: str) -> Iterator[ZipFile]:
    """The archive, once all of it has been checked."""
    with path.open("rb") as file, _verified(file, path) as outer:
        if KEY not in outer.namelist():
            yield outer
            return
        if not passphrase:
            raise NeedsPassphrase(f"{path} is encrypted. Give its passphrase with --passphrase-stdin.")
        with tempfile.TemporaryFile(dir=settings.TEMP_DIR) as plain:
            _decrypt(outer, plain, passphrase, path)
            with _verified(plain, path) as archive:
                yield archive


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return _tail(file).startswith(MARK)


def begins_like_backup(path: Path) -> bool:
    """By the name of the ZIP's first entry."""
    with path.open("rb") as file:
        head = file.read(100)
    return head.startswith(b"PK") and (b"tables/accounts_auditentry.tsv" in head or KEY.encode() in head)


@contextmanager
def _sealed(file: IO[bytes], compression: int) -> Iterator[ZipFile]:
    with ZipFile(file, "w", compression, compresslevel=1, strict_timestamps=False) as archive:
        archive.comment = MARK + bytes(DIGEST_LENGTH)
        yield archive
    file.write(_digest(file))


def _verified(file: IO[bytes], path: Path) -> ZipFile:
    tail = _tail(file)
    if not tail.startswith(MARK):
        raise Refused(f"{path} is not a natmem backup, or it is damaged: its end is missing.")
    if _digest(file) != tail.removeprefix(MARK):
        raise Refused(f"{path} is damaged: its checksum does not match. Try another backup.")
    return ZipFile(file)


def _tail(file: IO[bytes]) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - len(MARK) - DIGEST_LENGTH))
    return file.read()


def _digest(file: IO[bytes]) -> bytes:
    """Of all but the digest's own place, where it leaves the file."""
    left, digest = file.seek(-DIGEST_LENGTH, os.SEEK_END), hashlib.sha256()
    file.seek(0)
    while block := file.read(min(left, 1 << 20)):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()


def _encrypt(plain: IO[bytes], file: IO[bytes], passphrase: str) -> None:
    key = age.x25519.Identity.generate()
    plain.seek(0)
    with _sealed(file, ZIP_STORED) as outer:
        outer.writestr(KEY, age.passphrase.encrypt(f"{key}\n".encode(), passphrase))
        with outer.open(CONTENT, "w", force_zip64=True) as content:
            try:
                age.encrypt_io(plain, content, [key.to_public()])
            except age.EncryptError as error:
                raise OSError(0, str(error)) from None


def _decrypt(outer: ZipFile, plain: IO[bytes], passphrase: str, path: Path) -> None:
    try:
        key = age.x25519.Identity.from_str(age.passphrase.decrypt(outer.read(KEY), passphrase).decode().strip())
    except age.DecryptError:
        raise Refused(f"That passphrase does not open {path}.") from None
    with outer.open(CONTENT) as content:
        try:
            age.decrypt_io(content, plain, [key])
        except age.DecryptError as error:
            raise Refused(f"{path} could not be decrypted: {error}") from None
