"""HTTPS without a proxy, from the certificate and key that the operator names."""

import ssl

from django.conf import settings

from natmem_site.folders import StartError


def check() -> None:
    if not settings.TLS_CERT:
        if settings.TLS_KEY:
            raise StartError("NATMEM_TLS_KEY needs its certificate in NATMEM_TLS_CERT.")
        return
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.TLS_CERT, settings.TLS_KEY, password="")
    except OSError as error:
        reason = "They are not a pair in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
        raise StartError(
            f"The certificate {settings.TLS_CERT} and the key {settings.TLS_KEY} cannot be used. {reason}. "
            "Check NATMEM_TLS_CERT and NATMEM_TLS_KEY. The key must have no passphrase."
        ) from None
