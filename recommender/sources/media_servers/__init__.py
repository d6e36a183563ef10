"""Media servers, which hold a household's films and know what each person has played."""

from recommender.sources.media_servers.jellyfin import Jellyfin
from recommender.sources.media_servers.plex import Plex
from recommender.sources.media_servers.protocol import Account, LibraryFilm, LinkRequest, MediaServer

# By the service's name in the API.
MEDIA_SERVERS: dict[str, type[MediaServer]] = {"server": Jellyfin, "plex": Plex}

__all__ = ["MEDIA_SERVERS", "Account", "Jellyfin", "LibraryFilm", "LinkRequest", "MediaServer", "Plex"]
