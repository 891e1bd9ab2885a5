"""The process that the supervisor starts: the models, with Daphne, Celery's worker, or both."""

import argparse
import logging
import os
import socket
import sys
import tempfile
import threading

import django
from django.conf import settings

from natmem_site import heap

# A request gives up Python's lock at each of its hundred queries. Beside a thread that computes, the usual 5 ms
# that it then waits each time would add a second.
SWITCH_SECONDS = 0.0002


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--jobs", action="store_true")
    parser.add_argument("--host")
    parser.add_argument("--socket", type=int)
    given = parser.parse_args()
    heap.keep_small()
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    with heap.loading():
        django.setup()
        from memories.index import models
        from natmem_site import broadcasts, celery, urls  # noqa: F401
        from operations import logs

    sys.setswitchinterval(SWITCH_SECONDS)
    # Django spools large request bodies, which hold members' words.
    tempfile.tempdir = str(settings.TEMP_DIR)
    logs.catch_strays()
    broadcasts.listen()
    models().start()
    celery.wake_workers()
    if given.jobs:
        celery.start_worker()
    logging.getLogger("natmem_site.process").info("Started")
    if given.socket is None:
        threading.Event().wait()

    from natmem_site import web

    web.serve(socket.socket(fileno=given.socket), given.host)


def _end_with_supervisor() -> None:
    # Not through sys.stdin, whose lock would abort a process that ends by an error.
    os.read(sys.stdin.fileno(), 1)
    # Nothing needs a graceful end: every change is a transaction, and unfinished jobs are taken up again.
    os._exit(0)


if __name__ == "__main__":
    main()
