"""A company's certificates and proxies: which ones apply, and how a fault names them."""

import os
import ssl
from functools import cache
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import Words, msg
from sqljury.core.models.kinds import CallError

# Each library reads one of these. The first that is set is given to them all.
_BUNDLE_VARIABLES = ("SSL_VERIFY", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def trust_company_certificates() -> None:
    """Makes this process trust the system's certificates, and the file that the environment names."""
    truststore.inject_into_ssl()
    if (bundle := _bundle()) and Path(bundle[1]).is_file():
        os.environ["SSL_CERT_FILE"] = bundle[1]
        os.environ.setdefault("REQUESTS_CA_BUNDLE", bundle[1])


@cache
def check_certificates() -> None:
    """Raises CallError if the named file of certificates cannot be used."""
    if bundle := _bundle():
        try:
            ssl.create_default_context(cafile=bundle[1])
        except OSError as error:
            message = msg(
                "{variable} names {file}, which cannot be read as PEM certificates: {cause}",
                variable=bundle[0],
                file=bundle[1],
                cause=error,
            )
            raise CallError(Fault(FaultKind.CONNECTION, message), connected=False) from None


@cache
def _bundle() -> tuple[str, str] | None:
    """The variable that names a file of certificates, and that file."""
    values = ((name, os.environ.get(name, "")) for name in _BUNDLE_VARIABLES)
    return next(((name, value) for name, value in values if value.lower() not in ("", "true", "false")), None)


def proxy_note(url: httpx.URL) -> Words:
    """Returns sentences that name the proxy on the way to this URL, without its password. Empty if there is none."""
    proxies = getproxies()
    scheme = next((scheme for scheme in (url.scheme, "all") if scheme in proxies), None)
    if scheme is None or proxy_bypass(url.netloc.decode()):
        return ""
    place = proxies[scheme].rpartition("@")[2].rpartition("://")[2].rstrip("/")
    return msg(
        "The call went through the proxy {proxy} ({variable}). To go round it, add {host} to NO_PROXY.",
        proxy=place,
        variable=f"{scheme.upper()}_PROXY",
        host=url.host,
    )
