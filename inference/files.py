"""The models folder: gets a catalogue model's GGUF into it, and knows whether that is still intact."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from inference.catalogue import Model
from inference.downloads import DownloadError, OnProgress, checksum, download
from inference.status import LoadFailed
from inference.words import _


class ModelFiles:
    def __init__(self, folder: Path, endpoint: str, report: Callable[[str], None]) -> None:
        self.folder = folder
        self._endpoint = endpoint
        self._report = report

    def path(self, model: Model) -> Path:
        return self.folder / model.gguf.name

    def has(self, model: Model) -> bool:
        """Whether the GGUF is there and intact. It is read through only if it changed since the last check."""
        path = self.path(model)
        if not path.is_file():
            return False
        noted_sha256, noted_version = self._noted(model)
        if noted_version == _version(path):
            return True
        # Another release of the gguf library may convert to other bytes, so our own note counts as well as the pin.
        if (sha256 := checksum(path)) not in (model.gguf.sha256, noted_sha256):
            return False
        self._note(model, sha256, _version(path))
        return True

    def obtain(self, model: Model, progress: OnProgress) -> Path:
        try:
            if not self.has(model):
                self._fetch(model, progress)
        except DownloadError as error:
            raise LoadFailed(str(error), self._remedy(model)) from error
        except OSError as error:
            raise LoadFailed(
                _(
                    "The models folder %(folder)s cannot be used: %(reason)s.",
                    folder=self.folder,
                    reason=error.strerror,
                ),
                _("Make it writable, or set NATMEM_CACHE_DIR to another folder, and restart natmem."),
            ) from error
        return self.path(model)

    def distrust(self, model: Model) -> None:
        """Have the file read through again before its next use."""
        self._note(model, self._noted(model)[0], "")

    def _fetch(self, model: Model, progress: OnProgress) -> None:
        path = self.path(model)
        if path.exists():
            self._report(f"{path.name} is damaged or incomplete, so it will be fetched again.")
        if not model.sources:
            self._download(model, self.folder, progress)
            self._note(model, model.gguf.sha256, _version(path))
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not self.has(model):
                self._download(model, self.folder / model.name, progress)
                self._convert(model)

    def _download(self, model: Model, folder: Path, progress: OnProgress) -> None:
        total = sum(file.size for file in model.downloads)
        before = 0

        def overall(done: int, _: int) -> None:
            progress(before + done, total)

        for file in model.downloads:
            url = model.url(file, self._endpoint)
            download(url, folder / file.name, sha256=file.sha256, size=file.size, progress=overall)
            before += file.size

    def _convert(self, model: Model) -> None:
        self._report(f"Converting {model.name}. This happens once.")
        sources, path = (self.folder / model.name).resolve(), self.path(model).resolve()
        part = path.with_name(path.name + ".part")
        command = [sys.executable, "-m", "inference.conversion", str(sources), str(part)]
        child = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True, check=False)
        if child.returncode:
            part.unlink(missing_ok=True)
            reason = child.stderr.strip().rpartition("\n")[2] or "the converter was stopped"
            raise LoadFailed(
                _("%(name)s could not be converted: %(reason)s.", name=model.name, reason=reason),
                _("Make sure that 1 GB of memory and of disk space is free, and restart natmem."),
            )
        self._note(model, checksum(part), _version(part))
        part.replace(path)
        shutil.rmtree(sources)

    def _remedy(self, model: Model) -> str:
        folder = self.folder / model.name if model.sources else self.folder
        names = ", ".join(file.name for file in model.downloads)
        return _(
            "Check the connection, or set HF_ENDPOINT to a mirror, or copy %(names)s from %(address)s "
            "into %(folder)s. Then restart natmem.",
            names=names,
            address=f"https://huggingface.co/{model.repository}/tree/{model.revision}",
            folder=folder,
        )

    def _noted(self, model: Model) -> tuple[str, str]:
        with suppress(OSError, UnicodeError):
            sha256, _, version = Path(f"{self.path(model)}.verified").read_text().partition(" ")
            return sha256, version
        return "", ""

    def _note(self, model: Model, sha256: str, version: str) -> None:
        # A read-only folder still works: its files are read through at every start.
        with suppress(OSError):
            Path(f"{self.path(model)}.verified").write_text(f"{sha256} {version}")


def _version(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"
