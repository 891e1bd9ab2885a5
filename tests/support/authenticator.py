"""An authenticator app, written from RFC 6238 so that it shares no code with the server."""

import base64
import hmac
import re
import time

from tests.support.people import PASSWORD


def code_for(key, ahead=0):
    """For the key as the page shows it. A code works once, so a test's second one is that of the next half minute."""
    step = int(time.time()) // 30 + ahead
    digest = hmac.digest(base64.b32decode(key.replace(" ", "")), step.to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


def set_up(person):
    """Returns the key and the recovery codes."""
    key = re.search('class="secret grow">(.*?)<', person.read("/settings/second-factor/"))[1]
    shown = person.htmx("/settings/second-factor/", current=PASSWORD, code=code_for(key)).text
    return key, re.search('codes">(.*?)<', shown)[1].split("&#10;")
