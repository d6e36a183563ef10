"""The client and the account for a member's link to the media server."""

from recommender.models import Connection, SiteOptions
from recommender.services.library.connections import credentials
from recommender.sources.errors import Refused
from recommender.sources.media_servers import MEDIA_SERVERS, Account, MediaServer

ADDRESS_CHANGED = "The server's address has changed, so link your account again."
KEY_CHANGED = "This site can no longer read what it stored for this link, so link your account again."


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
        return credentials.decrypt(connection.credential, connection.address)
    except credentials.Unreadable:
        raise Refused(KEY_CHANGED) from None


def account_of(connection: Connection) -> Account:
    return Account(connection.account_id, connection.account_name, secret_of(connection))
