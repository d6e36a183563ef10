"""Encrypts credentials, with a key made from SECRET_KEY and the address that they are for.

So one cannot be read from the database alone, or be sent to any other address."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from recommender.models import Connection, SiteOptions
from recommender.sources.client import Refused
from recommender.sources.media_servers import MEDIA_SERVERS, Account, MediaServer

ADDRESS_CHANGED = "The server's address has changed, so link your account again."
KEY_CHANGED = "This site can no longer read what it stored for this link, so link your account again."


class Unreadable(Exception):
    """SECRET_KEY or the address has changed since the credential was stored."""


def encrypt(secret: str, address: str) -> str:
    return _cipher(address).encrypt(secret.encode()).decode()


def decrypt(credential: str, address: str) -> str:
    try:
        return _cipher(address).decrypt(credential.encode()).decode()
    except InvalidToken:
        raise Unreadable from None


def is_readable(credential: str, address: str) -> bool:
    try:
        decrypt(credential, address)
    except Unreadable:
        return False
    return True


def _cipher(address: str) -> Fernet:
    key = salted_hmac("recsite credentials", address, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))


def server_for(connection: Connection) -> MediaServer:
    options = SiteOptions.current()
    if connection.address != options.media_server_url:
        raise Refused(ADDRESS_CHANGED)
    return MEDIA_SERVERS[options.media_server](connection.address, connection.device_id)


def public_server(options: SiteOptions) -> MediaServer:
    """The server as members' browsers reach it, for links to its pages."""
    return MEDIA_SERVERS[options.media_server](options.media_server_public_url or options.media_server_url)


def secret_of(connection: Connection) -> str:
    try:
        return decrypt(connection.credential, connection.address)
    except Unreadable:
        raise Refused(KEY_CHANGED) from None


def account_of(connection: Connection) -> Account:
    return Account(connection.account_id, connection.account_name, secret_of(connection))
