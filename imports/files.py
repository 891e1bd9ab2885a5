"""Walks files, folders and ZIPs, and reads what is in them. An entry's name is only shown, never used as a path."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from imports import readers
from imports.items import LeftOut
from imports.readers import Found
from imports.readers.context import Context, Foreign, Unreadable
from memories.documents import decoded, storable

GB = 10**9
LARGEST_EXPANSION = 50 * GB
# Text shrinks some ten times in a ZIP, and a bomb a thousand.
LARGEST_RATIO = 500
MOST_ENTRIES = 200_000
DEEPEST_ZIP = 3
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^/.]|Thumbs\.db$|desktop\.ini$)")
# How ChatGPT names the files that were attached to chats. A table among them is not a list of memories.
_ATTACHMENT = re.compile(r"(?:^|/)file[-_][0-9A-Za-z]{20,}[^/]*$")
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


@dataclass(frozen=True)
class File:
    name: str
    open: Callable[[], IO[bytes]]
    # Given by the member, and not just found in a folder or a ZIP beside others.
    chosen: bool = True


def at(path: Path) -> list[File]:
    """The file, or all that are in the folder."""
    if not path.is_dir():
        return [named(path.name, path)]
    inside = {each.relative_to(path).as_posix(): each for each in sorted(path.rglob("*")) if each.is_file()}
    names = [name for name in inside if not _CLUTTER.search(name)]
    return [named(name, inside[name], chosen=len(names) == 1) for name in names]


def named(name: str, path: Path, *, chosen: bool = True) -> File:
    return File(storable(name), partial(_open_path, path), chosen)


def _open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def weight(file: File) -> int:
    """How many bytes there are to read, at a guess. What a ZIP holds is only known by unpacking it."""
    with suppress(OSError), file.open() as opened:
        is_zip, size = opened.read(2) == b"PK", opened.seek(0, os.SEEK_END)
        return size * 20 + 10**6 if is_zip else size
    return 0


class Walk:
    def __init__(self, context: Context, scratch: Path | None = None) -> None:
        self.context, self.scratch = context, scratch
        self.expanded = self.entries = 0
        self.has_text = False

    def read(self, file: File, depth: int = 0) -> Found:
        """A file that cannot be read ends with the reason, and the walk goes on."""
        try:
            if _ATTACHMENT.search(file.name) and not file.chosen:
                raise Foreign
            with file.open() as opened:
                is_zip = opened.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
                opened.seek(0)
                yield from self._unzip(file, opened, depth) if is_zip else self._read_one(file, opened)
        except Unreadable as error:
            is_beside = isinstance(error, Foreign) and not file.chosen
            reason = _("The file is not a chat export or a list of memories.") if is_beside else str(error)
            yield "", LeftOut(reason=reason, name=file.name, outcome="passed_over" if is_beside else "unreadable")
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
            reason = _("The ZIP is damaged or incomplete. Download or copy it again.")
            yield "", LeftOut(reason=reason, name=file.name, outcome="unreadable")
        except OSError as error:
            reason = _("The file cannot be read: %(cause)s.") % {"cause": error.strerror}
            yield "", LeftOut(reason=reason, name=file.name, outcome="unreadable")

    def _read_one(self, file: File, opened: IO[bytes]) -> Found:
        context = replace(self.context, title=PurePosixPath(file.name).stem, chosen=file.chosen)
        found, is_text = readers.opened(opened, context)
        self.has_text |= is_text
        for format, item in found:
            if isinstance(item, LeftOut):
                item.name = f"{file.name}: {item.name}" if item.name else file.name
            yield format, item

    def _unzip(self, file: File, opened: IO[bytes], depth: int) -> Found:
        if depth == DEEPEST_ZIP:
            raise Unreadable(_("ZIPs can lie %(limit)d deep in each other. Unpack this one.") % {"limit": DEEPEST_ZIP})
        with tempfile.TemporaryFile(dir=self.scratch) as copy:
            # Seeking backwards in a compressed entry would unpack it again from its start.
            if depth:
                shutil.copyfileobj(opened, copy)
            archive = zipfile.ZipFile(copy if depth else opened)
            self._check(archive)
            entries = [each for each in archive.infolist() if not each.is_dir() and not _CLUTTER.search(_name(each))]
            if not entries:
                raise Foreign(_("The ZIP is empty."))
            for entry in entries:
                inner = File(_name(entry), partial(_open_entry, archive, entry), file.chosen and len(entries) == 1)
                yield from self.read(inner, depth + 1)

    def _check(self, archive: zipfile.ZipFile) -> None:
        """Python stops reading an entry at the size that it declares, so the declared sizes can be trusted."""
        entries = archive.infolist()
        if "[Content_Types].xml" in archive.namelist():
            raise Foreign(_("This is an Office file. Save a list as CSV, or add a Word file under Documents."))
        if any(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise Unreadable(_("The ZIP has a password. Unpack it, and import what is in it."))
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise Unreadable(_("The ZIP is compressed in an unusual way. Unpack it, and import what is in it."))
        size = sum(entry.file_size for entry in entries)
        packed = archive.start_dir + 1
        self.expanded, self.entries = self.expanded + size, self.entries + len(entries)
        if self.expanded > LARGEST_EXPANSION or size > max(LARGEST_RATIO * packed, GB // 100):
            raise Unreadable(
                _("The ZIP would unpack to over %(size)d GB, or to over %(ratio)d times its size.")
                % {"size": LARGEST_EXPANSION // GB, "ratio": LARGEST_RATIO}
            )
        if self.entries > MOST_ENTRIES:
            raise Unreadable(_("The ZIP is over the limit of %(limit)s files.") % {"limit": f"{MOST_ENTRIES:,}"})


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except (ValueError, OSError):
        raise zipfile.BadZipFile from None


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Chinese Windows in GBK."""
    name = entry.filename if entry.flag_bits & _UTF8_NAME else decoded(entry.filename.encode("cp437"))
    return name.replace("\\", "/")
