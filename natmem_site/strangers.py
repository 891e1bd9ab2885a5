"""Plain HTTP can be read by whatever lies between, so it is spoken only within a private network."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from natmem_site.refusals import refusal

PRIVATE = [
    *("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
    # Tailscale's addresses.
    "100.64.0.0/10",
    *("::1/128", "fc00::/7", "fe80::/10"),
]


def is_exposed(scope: dict[str, Any]) -> bool:
    """Whether this connection is in the clear, and from a public address."""
    if scope.get("scheme") in ("https", "wss") or not scope.get("client"):
        return False
    caller = scope["client"][0]
    return not (is_private(caller) or (scope.get("server") and _is_neighbour(caller, scope["server"][0])))


def is_private(address: str) -> bool:
    return any(_address(address) in ip_network(each) for each in (*PRIVATE, *settings.PRIVATE_NETWORKS))


def needs_https(request: HttpRequest) -> HttpResponse:
    reason = _(
        "natmem does not speak plain HTTP to a public address, since others could read it. Connect from the home "
        "network or a VPN. Or ask the admin to set up HTTPS, or to name this network in NATMEM_PRIVATE_NETWORKS."
    )
    return refusal(request, 403, reason)


def _is_neighbour(caller: str, own: str) -> bool:
    """Under IPv6 a home's devices have public addresses, which share their first half."""
    return _address(caller).packed[:8] == _address(own).packed[:8]


def _address(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
