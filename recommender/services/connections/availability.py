"""Whether a member can play each of some films, and if not, whether they can ask for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from recommender.models import Film, FilmRequest, LibraryItem, SiteOptions, User
from recommender.services import groups
from recommender.services.connections import credentials, film_requests
from recommender.sources.media_servers import MEDIA_SERVERS


@dataclass
class Availability:
    """Only the member's own copy has a `play_url`. `poster` may be of a copy that a companion has."""

    play_url: str = ""
    poster: str = ""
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
    if not (user and options.media_server_url):
        return found
    server = MEDIA_SERVERS[options.media_server](options.media_server_url)
    public_server = credentials.public_server(options)
    is_near = Q(user=user) | Q(user__in=groups.companions_of(user).values("pk"))
    copies = LibraryItem.objects.filter(is_near, film__in=films).order_by("pk")
    for film_id, owner_id, item_id, poster_tag in copies.values_list("film", "user", "item_id", "poster_tag"):
        availability = found[film_id]
        availability.owner_ids.add(owner_id)
        if poster_tag and not availability.poster:
            availability.poster = server.poster_url(item_id, poster_tag)
        if owner_id == user.pk and not availability.play_url:
            availability.play_url = public_server.play_url(item_id)
    return found
