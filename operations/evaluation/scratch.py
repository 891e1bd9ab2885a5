"""Runs a command on a data folder and a database of its own, which are removed afterwards.

A scratch project in the real database would leave audit entries, tombstones and jobs, and share a running server's
workers.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

_OUTSIDE_SERVICES = ("NATMEM_DATABASE_URL", "NATMEM_DATABASE_OWNER_URL", "NATMEM_REDIS_URL")


def run_apart(arguments: Sequence[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="natmem-eval-") as folder:
        # PostgreSQL may run under another account, which must be able to pass through.
        Path(folder).chmod(0o711)
        data = Path(folder, "data")
        data.mkdir(mode=0o700)
        # The models that an admin chose are the ones to measure.
        for chosen in (settings.MODELS.choices_file, settings.MODELS.connection_file):
            if chosen and chosen.exists():
                shutil.copy(chosen, data)
        environment = {name: value for name, value in os.environ.items() if name not in _OUTSIDE_SERVICES}
        environment |= {"NATMEM_DATA_DIR": str(data), "NATMEM_BACKUP_DIR": f"{folder}/backups"}
        command = [sys.executable, "-m", "natmem_site", *arguments]
        with subprocess.Popen(command, env=environment, start_new_session=True) as child:
            # The child stops its database on SIGINT, and must have done so before the folder goes.
            for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(each, lambda *_: child.send_signal(signal.SIGINT))
            return child.wait()
