"""A systemd unit or a launchd job that runs natmem as it is set up now."""

import getpass
import os
import plistlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from operations import folders

LABEL = "local.natmem"
# Any account on the machine can read a unit's variables.
SECRET_ENDINGS = ("_API_KEY", "_PASSPHRASE", "DATABASE_URL", "OWNER_URL", "REDIS_URL")
URL_WITH_PASSWORD = re.compile(r"(://|^[^/]*:)[^/]*@")
SECRETS_FILE = "/etc/natmem.env"
CARRIED_OVER = ("NATMEM_", "HF_ENDPOINT", "SSL_CERT_FILE", "PYTHONPATH")
PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


def command(arguments: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "natmem_site", *arguments]


def variables() -> dict[str, str]:
    """Paths are made absolute, since a service starts in another folder."""
    given = {name: value for name, value in os.environ.items() if value and _is_carried_over(name)}
    paths = {f"NATMEM_{name}": getattr(settings, name) for name in ("DATA_DIR", "CACHE_DIR", "BACKUP_DIR")}
    paths |= {f"NATMEM_{name}": getattr(settings, name) for name in ("TLS_CERT", "TLS_KEY") if settings.TLS_CERT}
    models = {name: Path(value) for name, value in given.items() if name.endswith("_MODEL")}
    paths |= {name: path.resolve() for name, path in models.items() if path.is_file()}
    return dict(sorted((given | {name: str(path) for name, path in paths.items()}).items()))


def secret_names() -> list[str]:
    return [
        name for name, value in variables().items() if name.endswith(SECRET_ENDINGS) or URL_WITH_PASSWORD.search(value)
    ]


def systemd(arguments: Sequence[str]) -> str:
    lines = [
        "[Unit]",
        "Description=natmem",
        "Wants=network-online.target",
        "After=network-online.target",
        f"RequiresMountsFor={' '.join(_quoted(str(folder)) for folder in _folders())}",
        "",
        "[Service]",
        *([] if folders.is_root() else [f"User={getpass.getuser()}"]),
        f"ExecStart={' '.join(_quoted(word).replace('$', '$$') for word in command(arguments))}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in _public_variables().items()),
        f"EnvironmentFile={'' if secret_names() or Path(SECRETS_FILE).exists() else '-'}{SECRETS_FILE}",
        "Restart=always",
        "RestartSec=5",
        "# natmem stops its own processes in order, the database last.",
        "KillMode=mixed",
        "",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    return "\n".join(lines)


def launchd(arguments: Sequence[str]) -> str:
    log = str(settings.DATA_DIR / "logs" / "service.log")
    job = {
        "Label": LABEL,
        "UserName": getpass.getuser(),
        "ProgramArguments": command(arguments),
        "EnvironmentVariables": _public_variables(),
        "RunAtLoad": True,
        "KeepAlive": True,
        # launchd otherwise throttles a job's use of the processor and the disk.
        "ProcessType": "Interactive",
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    return plistlib.dumps(job).decode()


def _is_carried_over(variable: str) -> bool:
    return variable.startswith(CARRIED_OVER) or variable.lower() in PROXIES


def _folders() -> list[Path]:
    return [settings.DATA_DIR, settings.BACKUP_DIR, settings.CACHE_DIR]


def _public_variables() -> dict[str, str]:
    secrets = secret_names()
    disks = sorted({disk for folder in _folders() for disk in folders.mount_points(folder)})
    required = {"NATMEM_REQUIRED_SECRETS": ",".join(secrets), "NATMEM_REQUIRED_DISKS": "\n".join(disks)}
    return {name: value for name, value in (variables() | required).items() if value and name not in secrets}


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
