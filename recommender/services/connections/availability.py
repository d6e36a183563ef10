"""Whether a member can play each of some films, and if not, whether they can ask for it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from django.db.models import Q

from recommender.models import Connection, Film, FilmRequest, LibraryItem, SiteOptions, User
from recommender.services import groups
from recommender.services.connections import credentials, film_requests
from recommender.sources.client import Refused
from recommender.sources.media_servers import MEDIA_SERVERS


@dataclass
class Availability:
    """Only the member's own copy has a `play_url`. `poster` may be of a copy that a companion has."""

    play_url: str = ""
    poster: str = ""
    pictured: tuple[str, str, str] = ("", "", "")  # That copy's service, id and poster tag.
    owner_ids: set[int] = field(default_factory=set)
    is_with_companion: bool = False
    can_request: bool = False
    request: FilmRequest | None = None

    def count_libraries_of(self, member_ids: Collection[int]) -> None:
        """For a list that these members share, on which any one's copy will do."""
        self.is_with_companion = not self.owner_ids.isdisjoint(member_ids)


def availability_of(
    user: User | None, films: Sequence[Film], options: SiteOptions
) -> dict[int, Availability]:
    """By film id, in three queries at most."""
    found = copies_of(user, films, options)
    if user and films and film_requests.may_request(user, options):
        requests = {request.film_id: request for request in user.film_requests.filter(film__in=films)}
        for film in films:
            found[film.pk].request = request = requests.get(film.pk)
            is_open = request is None or request.state == FilmRequest.State.REFUSED
            found[film.pk].can_request = bool(film.tmdb_id) and is_open
    return found


def copies_of(user: User | None, films: Sequence[Film], options: SiteOptions) -> dict[int, Availability]:
    """The same without requests, in one query."""
    found = {film.pk: Availability() for film in films}
    if not (user and options.media_servers):
        return found
    servers = {service: MEDIA_SERVERS[service](address) for service, address in options.media_servers.items()}
    public_servers = credentials.public_servers(options)
    is_near = Q(user=user) | Q(user__in=groups.companions_of(user).values("pk"))
    copies = LibraryItem.objects.filter(is_near, film__in=films, service__in=servers).order_by("pk")
    for film_id, owner_id, service, item_id, tag in copies.values_list(
        "film", "user", "service", "item_id", "poster_tag"
    ):
        availability = found[film_id]
        availability.owner_ids.add(owner_id)
        if tag and not availability.poster:
            availability.poster, availability.pictured = (
                servers[service].poster_url(item_id, tag),
                (service, item_id, tag),
            )
        if owner_id == user.pk and not availability.play_url:
            availability.play_url = public_servers[service].play_url(item_id)
    return found


def poster_download(availability: Availability) -> Callable[[], bytes] | None:
    """A call that fetches the copy's poster as one of its owners, if any of them has a link that works."""
    service, item_id, tag = availability.pictured
    linked = Connection.objects.filter(service=service, state=Connection.State.LINKED)
    for link in linked.filter(user__in=availability.owner_ids, user__library__item_id=item_id):
        with suppress(Refused):
            return partial(credentials.server_for(link).poster, credentials.account_of(link), item_id, tag)
    return None
