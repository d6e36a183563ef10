"""The fetcher's guard. Names are resolved from a table, and only the tests' own servers are connected to."""

import socket
import ssl
import time
from types import SimpleNamespace

import pytest
import trustme

from recommender.sources.client import AskedToWait, ServiceError, Unusable
from recommender.sources.web import Fetcher
from tests.support.picture_host import picture_host

PUBLIC = "93.184.216.34"
PRIVATE = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
    *("224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1"),
    *("64:ff9b::10.0.0.1", "2002:a00:1::"),
]


@pytest.fixture(autouse=True)
def network(monkeypatch):
    """Notes each connection that is attempted, and makes it only if `routes` leads it to a test's server."""
    network = SimpleNamespace(names={}, routes={}, looked_up=[], attempts=[])

    def resolve(host, port, *_, **__):
        network.looked_up.append(host)
        addresses = network.names.get(host, [host])
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in addresses]

    def connect(self, address, really_connect=socket.socket.connect):
        network.attempts.append(address)
        if address not in network.routes:
            raise ConnectionRefusedError
        really_connect(self, network.routes[address].server_address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect)
    return network


@pytest.fixture
def host(network, tmp_path, monkeypatch):
    """Stands in for https://pictures.example."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("pictures.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with picture_host(tls) as server:
        network.names["pictures.example"] = [PUBLIC]
        network.routes[PUBLIC, 443] = server
        yield server


def get(url, own_hosts=(), seconds=30):
    return Fetcher("recsite", own_hosts, most_bytes=1000, most_seconds=seconds).get(url)


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_any_private_address_is_refused(network, address):
    network.names["pictures.example"] = [PUBLIC, address]
    with pytest.raises(Unusable, match="private network"):
        get("https://pictures.example/a")
    assert network.attempts == []


@pytest.mark.parametrize(
    "url", ["http://a.example/", "https://a.example:8443/", "file:///a", "https://[a/", "https://a..b/", ""]
)
def test_only_plain_https_addresses_are_fetched(network, url):
    with pytest.raises(Unusable):
        get(url)
    assert network.looked_up == network.attempts == []


def test_it_connects_to_the_address_that_it_checked(network, host):
    host.replies["/%C3%A9%20a?b=1"] = (200, {}, b"poster")
    assert get("https://pictures.example/é%20a?b=1") == b"poster"
    assert (network.looked_up.count("pictures.example"), network.attempts) == (1, [(PUBLIC, 443)])
    assert host.requests[0][1]["Host"] == "pictures.example"


def test_the_next_address_is_tried_with_no_proxy_and_no_credentials(network, host, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    network.names["pictures.example"] = ["93.184.216.35", PUBLIC]
    host.replies["/a"] = (302, {"Location": "/b", "Set-Cookie": "a=b"}, b"x" * 1001)
    host.replies["/b"] = (200, {}, b"poster")
    assert get("https://ada:secret@pictures.example/a") == b"poster"
    assert network.attempts == [("93.184.216.35", 443), (PUBLIC, 443)] * 2
    assert {name for _, headers in host.requests for name in headers} == {
        "Host",
        "User-Agent",
        "Accept-Encoding",
    }


def test_an_authority_that_was_not_named_is_not_trusted(host, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    with pytest.raises(ServiceError, match="certificate"):
        get("https://pictures.example/a.jpg")


def test_a_host_without_a_certificate_for_the_name_gets_no_request(network, host):
    network.names["other.example"] = [PUBLIC]
    with pytest.raises(ServiceError, match="certificate"):
        get("https://other.example/a.jpg")
    assert host.requests == []


def test_each_redirect_is_checked_and_only_a_named_host_may_be_private(network, host):
    network.names["mirror.example"] = ["10.0.0.1"]
    with picture_host() as mirror:
        network.routes["10.0.0.1", 80] = network.routes["10.0.0.1", 443] = mirror
        mirror.replies["/c"] = (200, {}, b"poster")
        host.replies["/a"] = (302, {"Location": "b"}, b"")
        for scheme in ("https", "http"):
            host.replies["/b"] = (301, {"Location": f"{scheme}://mirror.example/c"}, b"")
            with pytest.raises(Unusable, match=r"mirror\.example"):
                get("https://pictures.example/a", own_hosts=["pictures.example"])
        assert set(network.attempts) == {(PUBLIC, 443)}
        assert get("https://pictures.example/a", own_hosts=["mirror.example"]) == b"poster"


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        ((200, {}, b"x" * 1001), Unusable, "too large"),
        ((200, {"Content-Length": 9}, b"x"), ServiceError, "cut off"),
        ((302, {"Location": "/a"}, b""), Unusable, "too often"),
        ((302, {"Location": "https://[a/"}, b""), Unusable, "cannot be read"),
        ((429, {"Retry-After": "9" * 400}, b""), AskedToWait, "86400 seconds"),
        ((500, {}, b""), ServiceError, "500"),
        ((429, {"Retry-After": 90}, b""), AskedToWait, "90 seconds"),
        ((503, {"Retry-After": "soon"}, b""), AskedToWait, "60 seconds"),
    ],
)
def test_a_bad_reply_says_what_was_wrong(host, reply, kind, words):
    host.replies["/a"] = reply
    with pytest.raises(ServiceError, match=words) as raised:
        get("https://pictures.example/a")
    assert raised.type is kind


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nA: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_reply_that_trickles_for_ever_is_cut_off(host, start):
    def trickle(stream):
        stream.write(start)
        while stream.write(b"x"):
            time.sleep(0.05)

    host.replies["/a"] = trickle
    with pytest.raises(ServiceError, match="in time") as raised:
        get("https://pictures.example/a", seconds=0.4)
    assert raised.type is ServiceError
