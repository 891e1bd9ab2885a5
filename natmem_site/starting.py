"""Gets everything ready for a server, and then turns this process into its supervisor."""

import json
import os
import shutil
import signal
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict

from django.conf import settings

from natmem_site import addresses
from operations import database, lock_files, network, safeguards, supervisor, team, tls
from operations.folders import StartError
from operations.postgres import attach, install

SCRATCH_SECONDS = 24 * 3600


def start(address: tuple[str, int] | None, *, jobs: bool) -> None:
    """Serve pages at the address, run jobs, or both."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if fault := safeguards.missing_database() or safeguards.missing_passphrase():
        raise StartError(fault)
    team.require_redis(needed=not (address and jobs))
    with ExitStack() as held:
        lock = held.enter_context(lock_files.serving(alone=not settings.REDIS_URL))
        if address:
            tls.check()
        listener = held.enter_context(network.listen(*address)) if address else None
        if settings.EMBEDDED_DATABASE:
            install.update_after_upgrade()
        held.enter_context(database.opened())
        team.require_same_secrets()
        safeguards.note()
        _clear_scratch()
        charge = supervisor.Charge(str(settings.DATA_DIR), ["--jobs"] if jobs else [], lock.fileno())
        if address and listener:
            reached = addresses.of(address[0], listener.getsockname()[1])
            addresses.announce(reached, listener.getsockname()[0])
            charge.socket, charge.url = listener.fileno(), reached.lasting or reached.elsewhere
            charge.arguments += ["--host", address[0], "--socket", str(listener.fileno())]
        else:
            print("The worker is waiting for jobs.", flush=True)
        if settings.EMBEDDED_DATABASE:
            charge.database_lock = held.enter_context(attach.using(settings.DATA_DIR)).fileno()
        database.disconnect()
        _become_supervisor(charge)


def _become_supervisor(charge: supervisor.Charge) -> None:
    """A new program in the same process: Django would hold 100 MB for as long as the server runs."""
    for descriptor in (charge.folder_lock, charge.socket, charge.database_lock):
        if descriptor is not None:
            os.set_inheritable(descriptor, True)
    # The command stays among the arguments, for whoever looks for it in a list of processes.
    program = [sys.executable, "-P", "-m", supervisor.__name__, "natmem", *sys.argv[1:], json.dumps(asdict(charge))]
    os.execv(sys.executable, program)


def _clear_scratch() -> None:
    """What a killed process left. With Redis, recent files may be another process's."""
    for path in settings.TEMP_DIR.iterdir():
        with suppress(OSError):
            if not settings.REDIS_URL or time.time() - path.stat().st_mtime > SCRATCH_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
