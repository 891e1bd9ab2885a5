"""An import's folder in DATA_DIR/uploads: its files while they may be read, and its stage until it ends."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.errors import Refused
from imports.models import Import

LARGEST_UPLOAD = 20 * 10**9
MOST_FILES = 5000


def root() -> Path:
    return settings.UPLOADS_DIR


def folder(run: Import) -> Path:
    return root() / f"{run.member_id}_{run.id}"


def stage_path(run: Import) -> Path:
    return folder(run) / "stage.sqlite"


def understood_path(run: Import) -> Path:
    return folder(run) / "understood.json"


def file_path(run: Import, number: int) -> Path:
    """Files are numbered, so that no name from outside becomes a path."""
    return folder(run) / "files" / str(number)


def write(run: Import, number: int, offset: int, chunks: Iterable[bytes]) -> None:
    """A piece can be sent again, but none can be left out."""
    path = file_path(run, number)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        if offset > path.stat().st_size:
            raise Refused(_("A piece of the file is missing. Upload it again."))
        with path.open("r+b") as file:
            file.seek(offset)
            file.writelines(chunks)
            file.truncate()
    except OSError as error:
        raise Refused(_("The file could not be saved: %(cause)s.") % {"cause": error.strerror}) from None
    if sum(each.stat().st_size for each in path.parent.iterdir()) > LARGEST_UPLOAD:
        path.unlink()
        raise Refused(_("An upload can be %(limit)d GB. Import it in parts.") % {"limit": LARGEST_UPLOAD // 10**9})


def remove_files(run: Import) -> None:
    remove_on_commit(file_path(run, 0).parent)


def remove_on_commit(path: Path) -> None:
    transaction.on_commit(lambda: shutil.rmtree(path, ignore_errors=True))
