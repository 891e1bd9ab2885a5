"""Log lines as JSON, holding no one's words."""

import json
import logging
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def configuration(data_dir: Path) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"wordless": {"()": "operations.logs.WordlessFormatter"}},
        "handlers": {
            "terminal": {"class": "logging.StreamHandler", "formatter": "wordless", "level": "ERROR"},
            "file": {
                "class": "logging.handlers.RotatingFileHandler",
                "filename": data_dir / "logs" / "natmem.log",
                "maxBytes": 5_000_000,
                "backupCount": 2,
                "delay": True,
                "formatter": "wordless",
            },
        },
        "root": {"handlers": ["terminal", "file"], "level": "WARNING"},
        # The libraries' warnings quote what was typed, or repeat themselves many times a second.
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},
            "apprise": {"level": "CRITICAL"},
            "axes": {"level": "ERROR"},
            "psycopg": {"level": "ERROR"},
            "natmem_site": {"level": "INFO"},
            "operations": {"level": "INFO"},
        },
    }


class WordlessFormatter(logging.Formatter):
    """An exception's message can quote what a member wrote, so only its type and its place are kept."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds"),
            "level": record.levelname,
            "process": record.process,
            "logger": record.name,
            "event": _without(error, record.getMessage()),
        }
        if error:
            line["error"] = type(error).__qualname__
            line["stack"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line, ensure_ascii=False)


def _without(error: BaseException | None, event: str) -> str:
    return event.replace(repr(error), "…").replace(str(error), "…") if error and str(error) else event


def catch_strays() -> None:
    """Python itself prints an error's message when a thread dies, or when a log line cannot be written."""
    logging.raiseExceptions = False
    threading.excepthook = lambda died: logging.getLogger(__name__).error("A thread died", exc_info=died.exc_value)
