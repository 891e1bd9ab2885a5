"""Believes a trusted proxy, and nobody else, about who is calling and whether by HTTPS."""

import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]


def behind_proxies(inner: Application) -> Application:
    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        is_proxied = scope.get("client") and _is_trusted(scope["client"][0])
        await inner(scope | _forwarded(scope) if is_proxied else scope, receive, send)

    return application


def _forwarded(scope: dict[str, Any]) -> dict[str, Any]:
    def listed(header: bytes) -> list[str]:
        return b",".join(value for name, value in scope["headers"] if name == header).decode("latin-1").split(",")

    # Each proxy appends its caller. Whatever stands before the last stranger, that stranger may have made up.
    hops = [scope["client"][0], *(each.strip() for each in reversed(listed(b"x-forwarded-for")) if each.strip())]
    caller = next((hop for hop in hops if not _is_trusted(hop)), hops[-1])
    scheme = listed(b"x-forwarded-proto")[-1].strip()
    is_secure = scheme in ("https", "wss") if scheme else settings.HTTPS
    plain = "http" if scope["type"] == "http" else "ws"
    return {"client": [caller if _address(caller) else hops[0], 0], "scheme": f"{plain}s" if is_secure else plain}


def _is_trusted(text: str) -> bool:
    address = _address(text)
    return bool(address and any(address in ipaddress.ip_network(each) for each in settings.TRUSTED_PROXIES))


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
