"""How other devices reach this machine. It only reads what the system knows, and sends nothing."""

import errno
import ipaddress
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from operations.folders import StartError

EVERY_ADDRESS = ("0.0.0.0", "::")
# Containers, virtual machines and tunnels, which a phone on the Wi-Fi cannot reach.
VIRTUAL_CARDS = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vboxnet",
    "bridge",
    "cni",
    "tun",
    "utun",
    "wg",
    "tailscale",
)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=host == "::")
    except (OSError, ValueError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise StartError(
                f"Port {port} is already in use. Stop what uses it, or pick another with --port."
            ) from None
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise StartError(f"natmem cannot listen on {host}:{port}: {reason}. Check --host and --port.") from None


def in_url(host: str) -> str:
    return f"[{host.partition('%')[0]}]" if ":" in host else host


def host_names(host: str) -> list[str]:
    """What a browser may call a server that listens on this host, as of now."""
    if host not in EVERY_ADDRESS:
        return [in_url(host)]
    cards = psutil.net_if_addrs().values()
    addresses = [each.address for card in cards for each in card if each.family in (socket.AF_INET, socket.AF_INET6)]
    return [*map(in_url, addresses), in_url(host), socket.gethostname().lower(), local_name()]


def home_address(host: str) -> str | None:
    """The address that a phone on the same network most likely reaches."""
    states = psutil.net_if_stats()
    found = [
        (name.startswith(VIRTUAL_CARDS), not address.is_private, each.address)
        for name, card in psutil.net_if_addrs().items()
        for each in card
        if each.family == socket.AF_INET and name in states and states[name].isup
        if host in (*EVERY_ADDRESS, each.address)
        if not ((address := ipaddress.ip_address(each.address)).is_loopback or address.is_link_local)
    ]
    return min(found)[2] if found else None


def local_name() -> str:
    name = socket.gethostname().split(".")[0]
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.CalledProcessError):
            name = subprocess.check_output(["scutil", "--get", "LocalHostName"], text=True).strip()
    return f"{name.lower()}.local"


def answers_to_local_name() -> bool:
    """Whether the system publishes its .local name: macOS always does, and Linux does through Avahi."""
    return sys.platform == "darwin" or any(
        each.info["name"] == "avahi-daemon" for each in psutil.process_iter(["name"])
    )
