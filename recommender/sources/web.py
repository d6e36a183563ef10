"""Fetch a file from an address that someone else chose, without calling into the server's own network."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import urljoin

from requests import Request

from recommender.sources.client import BUSY, AskedToWait, Reply, ServiceError, Unusable, any_addresses, send

MOST_REDIRECTS = 4

_GLOBAL_IPV6 = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


@dataclass(frozen=True)
class Fetcher:
    """Fetches from public HTTPS hosts, and from the operator's `own_hosts` wherever they are."""

    user_agent: str
    own_hosts: Collection[str]
    most_bytes: int
    most_seconds: float

    def get(self, url: str) -> bytes:
        deadline = time.monotonic() + self.most_seconds
        for _ in range(MOST_REDIRECTS + 1):
            request = Request("GET", url, {"User-Agent": self.user_agent})
            reply = send("The host", request, deadline, self.most_bytes, self._checked_addresses)
            if not reply.is_redirect:
                return _file_in(reply)
            try:
                url = urljoin(url, reply.headers.get("Location", ""))
            except ValueError:
                raise Unusable("The host redirects to an address that cannot be read.") from None
        raise Unusable("The host redirects too often.")

    def _checked_addresses(self, scheme: str, host: str, port: int) -> list[str]:
        is_own = host in self.own_hosts
        # A neighbour can have a public address too. It is sent no request without a certificate for the name.
        if not is_own and (scheme, port) != ("https", 443):
            raise Unusable(f"{host} must be reached by HTTPS on port 443.")
        addresses = any_addresses(scheme, host, port)
        if not is_own and not all(is_public(ip_address(address)) for address in addresses):
            raise Unusable(f"{host} is on a private network.")
        return addresses


def _file_in(reply: Reply) -> bytes:
    if reply.status in BUSY:
        raise AskedToWait(reply.service, reply.headers)
    if reply.status != 200:
        kind = ServiceError if reply.status >= 500 else Unusable
        raise kind(f"The host answered {reply.status}.")
    return reply.body


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    is_tunnelled = address.sixtofour is not None or address.teredo is not None
    return address in _GLOBAL_IPV6 and address.is_global and not is_tunnelled
