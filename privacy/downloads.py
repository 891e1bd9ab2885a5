"""Files that are made for one response."""

import tempfile
from collections.abc import AsyncIterator, Callable
from typing import IO

from django.http import FileResponse
from django.utils import timezone


class _Download(FileResponse):
    block_size = 2**18

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Under ASGI, Django would first read the whole file into memory.
        for block in self:
            yield block


def download(name: str, suffix: str, write: Callable[[IO[bytes]], object]) -> FileResponse:
    """Through a file that has no name, so that not even a kill leaves a copy behind."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(file)
    file.seek(0)
    return _Download(file, as_attachment=True, filename=f"natmem-{name}-{timezone.localdate()}.{suffix}")
