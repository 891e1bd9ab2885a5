"""Hears what natmem's other processes and commands broadcast."""

import logging
import os
import threading
import time

import psycopg
from django.db import connection

from accounts import events
from operations.supervisor import RESTART

RECONNECT_SECONDS = 0.3
# Lets the request that asked for a restart be answered.
RESTART_SECONDS = 1

logger = logging.getLogger(__name__)


def listen() -> None:
    events.handlers["restart"] = lambda: threading.Timer(RESTART_SECONDS, os._exit, [RESTART]).start()
    threading.Thread(target=_listen_for_ever, name="broadcasts", daemon=True).start()


def _listen_for_ever() -> None:
    was_away = False
    while True:
        try:
            with psycopg.connect(**connection.get_connection_params(), autocommit=True, keepalives_idle=30) as own:
                own.execute(f"LISTEN {events.CHANNEL}")
                if was_away:
                    _catch_up()
                for notification in own.notifies():
                    events.receive(notification.payload)
        except psycopg.OperationalError:
            pass
        except Exception:
            logger.exception("A broadcast could not be handled")
        was_away = True
        time.sleep(RECONNECT_SECONDS)


def _catch_up() -> None:
    """A deletion may have been missed, and the pool's connections died with this one."""
    events.handlers["drop_states"]()
    connection.pool.check()  # type: ignore[attr-defined]
