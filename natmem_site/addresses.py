"""The addresses of a server, and what it prints about them at its start."""

import sys
from dataclasses import dataclass
from ipaddress import ip_address

import segno
from django.conf import settings

from accounts import first_admin
from natmem_site import strangers
from operations import network

PLAIN_HTTP = (
    "This is plain HTTP: others on this network can read passwords, messages and memories as they pass.\n"
    "On a network that you do not trust, leave out --host, or set NATMEM_TLS_CERT for HTTPS."
)
PUBLIC_ADDRESS = (
    "{} is a public address, and other devices with such an address are refused plain HTTP.\n"
    "Set NATMEM_TLS_CERT for HTTPS or, if this network is your own, name it in NATMEM_PRIVATE_NETWORKS."
)


@dataclass(frozen=True)
class Addresses:
    # For a browser on this machine.
    here: str
    # For other devices, if they can reach it.
    elsewhere: str = ""
    # Outlives a change of the machine's address, so invitations use it.
    lasting: str = ""


def of(host: str, port: int) -> Addresses:
    def url(name: str) -> str:
        return f"{'https' if settings.TLS_CERT else 'http'}://{network.in_url(name)}:{port}"

    if public := settings.PUBLIC_URL:
        return Addresses(public, public, public)
    here = url("127.0.0.1" if host in network.EVERY_ADDRESS else host)
    if not (address := network.home_address(host)):
        return Addresses(here)
    return Addresses(here, url(address), url(network.local_name()) if network.answers_to_local_name() else "")


def announce(addresses: Addresses, listening_on: str) -> None:
    print(f"natmem is at {addresses.here}/ and keeps its data in {settings.DATA_DIR}")
    if addresses.elsewhere:
        print(f"On a phone, scan this code or open {addresses.elsewhere}/")
        # Half blocks make a small code, where the terminal can show them.
        segno.make_qr(f"{addresses.elsewhere}/").terminal(compact="utf" in sys.stdout.encoding.lower(), border=2)
        if addresses.lasting not in ("", addresses.elsewhere):
            print(f"Bookmark {addresses.lasting}/, which keeps working when that address changes.")
    for line in _exposure(listening_on):
        print(line)
    if first_admin.is_needed():
        print(f"Create the first account with this one-time link:\n\n    {addresses.here}{first_admin.path()}\n")
        if addresses.elsewhere not in ("", addresses.here):
            print(f"or, from another device:\n\n    {addresses.elsewhere}{first_admin.path()}\n")
    sys.stdout.flush()


def _exposure(listening_on: str) -> list[str]:
    """Also for a machine that is on no network yet, and will join one."""
    if settings.HTTPS or ip_address(listening_on).is_loopback:
        return []
    address = network.home_address(listening_on)
    return [PLAIN_HTTP, *([PUBLIC_ADDRESS.format(address)] if address and not strangers.is_private(address) else [])]
