"""The database files in a data folder, and how to reach the server that has them open."""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from inference import machine
from operations.folders import StartError, load_secrets
from operations.postgres import account, releases

DATABASE = "natmem"
OWNER_ROLE = "natmem_owner"
APP_ROLE = "natmem_app"
SOCKET = ".s.PGSQL.5432"
LONGEST_SOCKET_PATH = 100
LEAST_BUFFER_MEGABYTES = 128

SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "timezone": "UTC",
    # When an account logs out, systemd removes its POSIX shared memory, and no new connection could be made.
    "dynamic_shared_memory_type": "mmap",
    "jit": "off",
    "random_page_cost": "1.1",
    # A recycled log segment would keep deleted text.
    "wal_recycle": "off",
    # Errors quote the statement and the values that caused them, so only failures of the server itself are logged.
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


@dataclass(frozen=True)
class Cluster:
    data_dir: Path

    @property
    def files(self) -> Path:
        return self.data_dir / "postgres"

    @property
    def log(self) -> Path:
        return self.data_dir / "logs" / "postgres.log"

    @property
    def host(self) -> Path:
        """The socket's folder, or a link to it where its path is too long for a socket, or holds libpq's separator."""
        if len(bytes(self.files / SOCKET)) <= LONGEST_SOCKET_PATH and "," not in str(self.files):
            return self.files
        return Path(f"/tmp/natmem-{os.geteuid()}") / hashlib.sha256(bytes(self.files)).hexdigest()[:16]

    def link_host(self) -> None:
        if self.host == self.files:
            return
        self.host.parent.mkdir(mode=0o700, exist_ok=True)
        if self.host.parent.lstat().st_uid != os.geteuid():
            raise StartError(f"{self.host.parent} belongs to another account. Remove it, or use a shorter data folder.")
        if not self.host.is_symlink():
            self.host.symlink_to(self.files)

    def create(self, programs: Path) -> None:
        """Build the files beside their place and move them in, so that a killed first start leaves nothing."""
        draft = self.data_dir / "postgres-new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        account.hand_over(draft)
        secrets = load_secrets(self.data_dir)
        inside = account.from_inside(draft)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        _run(draft, [programs / "initdb", "-D", inside, "-U", OWNER_ROLE, "--auth=reject", *locale])
        (draft / "pg_hba.conf").write_text("local all all scram-sha-256\n")
        _run(
            draft,
            [programs / "postgres", "--single", "-D", inside, "-c", "exit_on_error=on", "postgres"],
            f"ALTER ROLE {OWNER_ROLE} PASSWORD '{secrets['owner_password']}'\n"
            f"CREATE ROLE {APP_ROLE} LOGIN NOBYPASSRLS PASSWORD '{secrets['app_password']}'\n"
            f"CREATE DATABASE {DATABASE}\n",
        )
        draft.rename(self.files)

    def command(self, programs: Path) -> list[str]:
        settings = SETTINGS | {"shared_buffers": f"{self._buffer_megabytes()}MB"}
        if sys.platform == "darwin":
            # There, a plain fsync leaves the data in the drive's own cache, which a power cut empties.
            settings["wal_sync_method"] = "fsync_writethrough"
        if releases.number(releases.installed(programs, "pgvector")) < releases.number(releases.SAFE_PARALLEL_BUILDS):
            settings["max_parallel_maintenance_workers"] = "0"
        options = [part for name, value in settings.items() for part in ("-c", f"{name}={value}")]
        return [str(programs / "postgres"), "-D", account.from_inside(self.files), *options]

    def _buffer_megabytes(self) -> int:
        """A search among a million vectors is slow unless they fit. A small database should not take the memory."""
        stored = sum(file.stat().st_size for file in self.files.glob("base/*/*"))
        return max(LEAST_BUFFER_MEGABYTES, min(stored, machine.memory_bytes() // 4) // 2**20)


# PGPORT and its kin belong to some other server.
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}


def _run(folder: Path, command: list[str | Path], script: str = "") -> None:
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, input=script, text=True, capture_output=True, **account.process_options()
    )
    if done.returncode:
        raise StartError(f"The database could not be created in {folder.parent}:\n{done.stderr.strip()}")
