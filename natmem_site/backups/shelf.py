"""The backups that exist: natmem's own in the backup folder, which expire, and those made by hand, which do not."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

from memories import tombstones
from natmem_site import folders

BY_HAND = "backups-by-hand.json"
STAMP = "%Y%m%dT%H%M%SZ"
# Even with daily backups off, an upgrade must be undoable for a while.
LEAST_UPGRADE_DAYS = 7
ABANDONED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Backup:
    path: Path
    made_at: datetime
    # "daily", "upgrade" or "manual".
    reason: str

    @property
    def expires_at(self) -> datetime | None:
        days = {"daily": settings.BACKUP_DAYS, "upgrade": max(settings.BACKUP_DAYS, LEAST_UPGRADE_DAYS)}
        return self.made_at + timedelta(days=days[self.reason]) if self.reason in days else None

    @property
    def size(self) -> int | None:
        """None for a file that has been moved away."""
        with suppress(OSError):
            return self.path.stat().st_size
        return None


def installation() -> str:
    """In every file's name, so that a new installation never rotates away the backups of one that was lost."""
    return tombstones.digest("installation")[:8]


def open_folder() -> Path:
    settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    return settings.BACKUP_DIR


def place(moment: datetime, reason: str) -> Path:
    return open_folder() / f"natmem-{installation()}-{moment.astimezone(UTC):{STAMP}}-{reason}.backup"


def every() -> list[Backup]:
    """Newest first."""
    by_hand = [Backup(Path(path), datetime.fromisoformat(moment), "manual") for path, moment in made_by_hand().items()]
    return sorted([*_own(), *by_hand], key=lambda backup: backup.made_at, reverse=True)


def made_before(moment: datetime) -> list[Backup]:
    return [backup for backup in every() if backup.made_at <= moment]


def made_by_hand() -> dict[str, str]:
    """Their times, by path. One that was moved or deleted stays listed, since natmem cannot tell which."""
    try:
        return json.loads((settings.DATA_DIR / BY_HAND).read_text())
    except (FileNotFoundError, ValueError):
        return {}


def note(more: dict[str, str]) -> None:
    folders.write_json(settings.DATA_DIR / BY_HAND, made_by_hand() | more)


def rotate(now: datetime) -> None:
    """While new backups fail, the newest daily one outstays its time: it may be the only good copy."""
    own = sorted(_own(), key=lambda backup: backup.made_at)
    for backup in own[:-1] if settings.BACKUP_DAYS else own:
        if backup.expires_at and backup.expires_at <= now:
            backup.path.unlink(missing_ok=True)
    for part in settings.BACKUP_DIR.glob(f".natmem-{installation()}-*.part"):
        if time.time() - part.stat().st_mtime > ABANDONED_SECONDS:
            part.unlink()


def _own() -> list[Backup]:
    found = []
    for path in settings.BACKUP_DIR.glob(f"natmem-{installation()}-*.backup"):
        with suppress(ValueError):
            _, _, stamp, reason = path.stem.split("-")
            if reason in ("daily", "upgrade"):
                found.append(Backup(path, datetime.strptime(stamp, STAMP).replace(tzinfo=UTC), reason))
    return found
