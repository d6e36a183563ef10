"""What the site asks of a media server. A call that fails raises `ServiceError` or `Refused`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, Protocol

from recommender.formats.records import FilmRecord

MOST_FILMS = 50_000


@dataclass(frozen=True)
class LinkRequest:
    """The member types `code` into the media server, and the site keeps `secret` to ask whether they have."""

    code: str
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class LibraryFilm:
    """A film as one account sees it. `age` is the youngest that it suits, and `runtime` is in minutes."""

    item_id: str
    film: FilmRecord
    age: int | None
    runtime: int | None
    poster_tag: str
    is_played: bool
    played_at: datetime | None
    is_favourite: bool

    @property
    def name(self) -> str:
        return f"{self.film.title} ({self.film.year})" if self.film.year else self.film.title


class MediaServer(Protocol):
    name: ClassVar[str]
    how_to_approve: ClassVar[str]

    def __init__(self, address: str, device_id: str = "") -> None:
        """Give each link a `device_id` of its own, as a server may keep only one token for a device."""

    def begin_link(self) -> LinkRequest:
        """Ask for a code that the member can approve."""

    def finish_link(self, secret: str) -> Account | None:
        """The account that approved the code, or None if none has yet. Refused once the code has expired."""

    def end_link(self, account: Account) -> None:
        """Revoke the account's token, unless that has been done already."""

    def films(self, account: Account) -> list[LibraryFilm]:
        """Every film that the account can play. Refused past `MOST_FILMS`."""

    def keep_playlist(self, account: Account, playlist_id: str, name: str, item_ids: Sequence[str]) -> str:
        """Make the playlist hold these in order, and return its id. If it is gone, make a private one."""

    def play_url(self, item_id: str) -> str:
        """The film's page on the server."""

    def poster_url(self, item_id: str, poster_tag: str) -> str:
        """The address of the film's poster, which needs no token."""
