"""HTTPS without a proxy, from the certificate and key that the operator names."""

import ssl
from typing import Any

from django.conf import settings

from operations.folders import StartError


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


def wrap(factory: Any) -> Any:
    """Twisted's factory for plain connections, behind TLS 1.2 or later."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key
    from OpenSSL import crypto
    from twisted.internet.ssl import CertificateOptions
    from twisted.protocols.tls import TLSMemoryBIOFactory

    assert settings.TLS_CERT and settings.TLS_KEY
    own, *chain = map(crypto.X509.from_cryptography, x509.load_pem_x509_certificates(settings.TLS_CERT.read_bytes()))
    key: Any = load_pem_private_key(settings.TLS_KEY.read_bytes(), password=None)
    options: Any = CertificateOptions(crypto.PKey.from_cryptography_key(key), own, extraCertChain=chain)
    return TLSMemoryBIOFactory(options, isClient=False, wrappedFactory=factory)
