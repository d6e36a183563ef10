"""Keeps a member's library here equal to what a media server lists, and writes only what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from operator import attrgetter

from django.db.models import QuerySet
from django.utils import timezone

from recommender.formats.matching.index import BY_ID, SAME_TITLE_AND_YEAR, Match, ids_of
from recommender.formats.records import FilmRecord
from recommender.models import Connection, Film, LibraryItem, User
from recommender.services.base import changes, clock
from recommender.services.base.turns import Turns, batches
from recommender.services.catalogue import claims, films, genres, identity
from recommender.services.catalogue.claims import key_for
from recommender.services.connections import arrivals, gone_copies, schedule
from recommender.services.histories import additions
from recommender.sources.media_servers import LibraryFilm

ITEMS_A_TURN = 300
MATCH_AGAIN_AFTER = timedelta(days=1)

_COPIED = ("name", "age", "runtime", "poster_tag")
_copied_from = attrgetter(*_COPIED)


def store_library(connection: Connection, listed: Sequence[LibraryFilm]) -> None:
    """`listed` must be the whole library, since what it lacks is removed."""
    user, turns = connection.user, Turns()
    stored = {item.item_id: item for item in library_of(connection)}
    unmatched = [film for film in listed if _needs_matching(film, stored.get(film.item_id))]
    if unmatched:
        _Matcher(connection).store(unmatched, turns)

    done = {film.item_id for film in unmatched}
    others = [film for film in listed if film.item_id not in done]
    edited = [film for film in others if _copied_from(film) != _copied_from(stored[film.item_id])]
    for some in batches(edited):
        with turns.take(), changes.member_write(user):
            schedule.check_unchanged(connection)
            _save([_item_for(connection, film) for film in some], _COPIED)

    gone = stored.keys() - {film.item_id for film in listed}
    for item_ids in batches(list(gone)):
        with turns.take(), changes.member_write(user):
            schedule.check_unchanged(connection)
            arrivals.note_gone(connection, (stored[item_id] for item_id in item_ids))
            gone_copies.remove(user.library.filter(item_id__in=item_ids))
            changes.outdate_lists([user.pk])

    owned = _film_ids_of(connection)
    tidy_catalogue({item.film_id for item in stored.values() if item.film_id} - owned)
    claims.describe(owned)
    gone_copies.forget(connection, library_of(connection))


def library_of(connection: Connection) -> QuerySet[LibraryItem]:
    return connection.user.library.filter(service=connection.service)


def remove_library(connection: Connection) -> set[int]:
    """Returns the films that it had, for `tidy_catalogue`."""
    user = connection.user
    with changes.member_write(user):
        film_ids = _film_ids_of(connection)
        gone_copies.remove(library_of(connection))
        if not user.library.exists():
            user.only_library = False
            User.objects.filter(pk=user.pk).update(only_library=False)
        changes.outdate_lists([user.pk])
    return film_ids


def tidy_catalogue(film_ids: set[int]) -> None:
    """Drop the films and details that only a library had brought, now that these have left one."""
    if film_ids:
        additions.delete_abandoned_films()
        claims.describe(film_ids)


def match_again_soon(user: User) -> None:
    user.library.filter(film=None).update(matched_at=timezone.now() - MATCH_AGAIN_AFTER)


def unidentified(user: User, service: str) -> QuerySet[LibraryItem]:
    """The items with no film that the member may be told of. Only the server knows their ages."""
    items = user.library.filter(service=service, film=None).exclude(name="").order_by("name", "pk")
    return items if user.age_limit is None else items.filter(age__lte=user.age_limit)


class _Matcher:
    """Finds each item's film, or adds it. Nobody checks these matches, so only sure ones count."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.user = connection, connection.user
        self.added = identity.AddedFilms(self.user)
        self.index = identity.listed_index()
        self.genre_choices = genres.genre_choices()
        self.arrivals = arrivals.Arrivals(connection)

    def store(self, listed: Sequence[LibraryFilm], turns: Turns) -> None:
        for some in batches(listed, ITEMS_A_TURN):
            matches = [self.index.match(film.film) for film in some]
            with turns.take(), additions.adding() as create, changes.member_write(self.user):
                schedule.check_unchanged(self.connection)
                self.added.refresh_for(film.film for film in some)
                found = [
                    self._film_id(film.film, match, create) for film, match in zip(some, matches, strict=True)
                ]
                self._store(some, found)

    def _store(self, listed: Sequence[LibraryFilm], film_ids: list[int]) -> None:
        current = identity.current_ids(film_ids)  # Staff may have merged or deleted some meanwhile.
        items = [
            _item_for(self.connection, film, current.get(pk))
            for film, pk in zip(listed, film_ids, strict=True)
        ]
        before = self.user.library.filter(item_id__in=[item.item_id for item in items]).exclude(film=None)
        if current or before.exists():
            changes.outdate_lists([self.user.pk])
        self.arrivals.note_on(items)
        _save(items, ("key", "film", "matched_at", "arrived_at", "awaited_as", *_COPIED))

    def _film_id(self, record: FilmRecord, match: Match, create: Callable[[FilmRecord], Film]) -> int:
        """0 if there is doubt. A film that may be here under another name is not added a second time."""
        if match.found and match.doubt in (BY_ID, SAME_TITLE_AND_YEAR):
            return int(match.found.outside_id)
        same = self.added.identical_to(record) if record.year or ids_of(record) else []
        if len(same) == 1:
            return int(same[0].outside_id)
        if same or identity.offered_by(match) or not ids_of(record):
            return 0
        film = create(replace(record, genres=genres.among(self.genre_choices, record.genres)))
        self.added.remember(films.as_record(film))
        return film.pk


def _film_ids_of(connection: Connection) -> set[int]:
    return set(library_of(connection).exclude(film=None).values_list("film", flat=True))


def _needs_matching(film: LibraryFilm, item: LibraryItem | None) -> bool:
    if item is None or item.key != _key_of(film.film):
        return True
    return item.film_id is None and clock.has_passed(MATCH_AGAIN_AFTER, since=item.matched_at)


def _key_of(record: FilmRecord) -> str:
    return key_for(record.imdb_id, record.tmdb_id, record.title, record.year)


def _item_for(connection: Connection, film: LibraryFilm, film_id: int | None = None) -> LibraryItem:
    copied = {name: getattr(film, name) for name in _COPIED}
    copied |= {"user": connection.user, "service": connection.service}
    return LibraryItem(item_id=film.item_id, key=_key_of(film.film), film_id=film_id, **copied)


def _save(items: list[LibraryItem], fields: Sequence[str]) -> None:
    LibraryItem.objects.bulk_create(
        items, update_conflicts=True, unique_fields=["user", "item_id"], update_fields=fields
    )
