"""The backups that exist: natmem's own in the backup folder, which expire, and those made by hand, which do not."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

from accounts.digests import installation
from operations import folders

BY_HAND = "backups-by-hand.json"
FOLDERS = "backup-folders.json"
STAMP = "%Y%m%dT%H%M%SZ"
# Even with daily backups off, an upgrade must be undoable for a while.
LEAST_UPGRADE_DAYS = 7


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


def own_folders() -> set[Path]:
    """The backup folder, and each that it has been or would be by default: backups expire there too."""
    former = map(Path, folders.read_json(settings.DATA_DIR / FOLDERS, []))
    defaults = (folders.beside(settings.DATA_DIR).resolve(), folders.inside(settings.DATA_DIR))
    return {settings.BACKUP_DIR, *former, *defaults}


def open_folder() -> Path:
    settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    used = {str(settings.BACKUP_DIR), *folders.read_json(settings.DATA_DIR / FOLDERS, [])}
    folders.write_json(settings.DATA_DIR / FOLDERS, sorted(used))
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
    return folders.read_json(settings.DATA_DIR / BY_HAND, {})


def note(more: dict[str, str]) -> None:
    folders.write_json(settings.DATA_DIR / BY_HAND, made_by_hand() | more)


def rotate(now: datetime) -> None:
    """While new backups fail, the newest daily one outstays its time: it may be the only good copy."""
    own = sorted(_own(), key=lambda backup: (backup.made_at, backup.path.parent == settings.BACKUP_DIR))
    for backup in own[:-1] if settings.BACKUP_DAYS else own:
        if backup.expires_at and backup.expires_at <= now:
            backup.path.unlink(missing_ok=True)


def gather() -> None:
    """natmem 0.1.0 backed up beside a mount point. Bring those backups onto the disk that the operator chose."""
    if folders.inside(settings.DATA_DIR) != settings.BACKUP_DIR:
        return
    for backup in _own():
        if backup.path.parent == folders.beside(settings.DATA_DIR):
            with backup.path.open("rb") as old, folders.replacing(open_folder() / backup.path.name) as new:
                shutil.copyfileobj(old, new)
            backup.path.unlink()


def found_in(folder: Path) -> list[Backup]:
    found = []
    for path in folder.glob(f"natmem-{installation()}-*.backup"):
        with suppress(ValueError):
            _, _, stamp, reason = path.stem.split("-")
            found.append(Backup(path, datetime.strptime(stamp, STAMP).replace(tzinfo=UTC), reason))
    return found


def _own() -> list[Backup]:
    return [each for folder in own_folders() for each in found_in(folder) if each.reason in ("daily", "upgrade")]
