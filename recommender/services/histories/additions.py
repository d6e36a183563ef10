"""Films that members add because the catalogue lacks them. Each is theirs alone until it is listed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from recommender.formats.history.entries import LISTED, tidy
from recommender.formats.matching.joins import filled_in
from recommender.formats.matching.titles import split_year
from recommender.formats.records import FilmRecord
from recommender.models import Film, ImportRow, ListEntry, Source, Statement, User
from recommender.services.base import changes, throttles
from recommender.services.base.turns import batches
from recommender.services.catalogue import claims, films, genres, identity
from recommender.services.errors import Refusal
from recommender.services.histories import standings

MEMBERS_TO_LIST = 3

AddedBy = Film.added_by.through


class Lookalikes(Refusal):
    """The film may be here already, under a title or year that differs a little."""

    def __init__(self, lookalikes: list[Film]) -> None:
        names = " or ".join(f"{film}, id {film.pk}" for film in lookalikes)
        super().__init__(f"Did you mean {names}? If not, send is_different as true.", field="title")
        self.films = lookalikes


def add_film(
    user: User, *, title: str, year: int, genre_names: Sequence[str] = (), is_different: bool = False
) -> Film:
    """Give the member a film by hand: the one of that title and year if it is here, or else a new one.

    Raises `Lookalikes` if it resembles others, unless the member says that it `is_different`.
    """
    record = typed_record(user, title, year, genre_names)
    visible = Film.objects.visible_to(user)
    bare_title, year_in_title = split_year(record.title)
    if year_in_title == year and not identity.identical_to(record, visible):  # There is a "Dracula 2000".
        record = replace(record, title=bare_title)
    lookalikes = [] if is_different else identity.lookalikes_of(record, visible)
    with adding() as create, changes.member_write(user):
        film = already_here(user, record, lookalikes) or create(record)
        _keep_for(user, film)
    return film


def typed_record(user: User, title: str, year: int | None, genre_names: Sequence[str]) -> FilmRecord:
    """What a member typed in, once it is checked and counted against their allowance."""
    check_may_add(user)
    record = FilmRecord("", tidy(title), year, genres=tuple(genre_names))
    if not record.title:
        raise Refusal("A film needs a title.", field="title")
    if unknown := set(genre_names) - set(genres.genre_choices()):
        raise Refusal(f"There is no genre {min(unknown)!r} here.", field="genres")
    throttles.spend((throttles.ADD_FILM, str(user.pk)))
    return record


def already_here(
    user: User, record: FilmRecord, lookalikes: list[Film], *, besides: Collection[int] = ()
) -> Film | None:
    """The film of this title and year: one that the member can see, or else one that another has added."""
    same = identity.identical_to(record, Film.objects.visible_to(user).exclude(pk__in=besides))
    if len(same) > 1:
        raise Refusal("Several films here have that title and year. Search for them.", field="title")
    if lookalikes and not same:
        raise Lookalikes(lookalikes)
    same = same or identity.identical_to(record, Film.objects.matchable_for(user).exclude(pk__in=besides))
    return same[0] if len(same) == 1 else None


def check_may_add(user: User) -> None:
    if not user.may_add_films:
        raise Refusal("Your account has an age limit, so ask this site's staff to add a film.")


@contextmanager
def adding() -> Iterator[Callable[[FilmRecord], Film]]:
    """Yields a function that stores an unlisted film. Its films are announced together, at the end."""
    film_ids = []

    def create(record: FilmRecord) -> Film:
        film = claims.add_by_hand(claims.values_of(_without_taken_ids(record)), Film.Status.PROPOSED)
        film_ids.append(film.pk)
        return film

    with changes.catalogue_write():
        yield create
        films.announce(film_ids)


def fill_in(film: FilmRecord, record: FilmRecord) -> FilmRecord:
    """Give an unlisted film the ids, titles and genres that a later row knows of."""
    record = replace(record, title=record.title or film.title)
    unlisted = Film.objects.filter(pk=film.outside_id, status=Film.Status.PROPOSED)
    if filled_in(film, record) == film or not unlisted.exists():
        return film
    better = filled_in(film, _without_taken_ids(record))
    claims.replace(Source.ADDED, {int(film.outside_id): claims.values_of(better)})
    return better


def link_to_member(user: User, film_ids: Collection[int]) -> None:
    """Note that the member has these films, and list those that enough members now have."""
    for some in batches(list(film_ids)):
        unlisted = Film.objects.filter(pk__in=some, status=Film.Status.PROPOSED)
        if ids := list(unlisted.values_list("pk", flat=True)):
            AddedBy.objects.bulk_create([AddedBy(user=user, film_id=pk) for pk in ids], ignore_conflicts=True)
            shared = unlisted.annotate(members=Count("added_by")).filter(members__gte=MEMBERS_TO_LIST)
            approve(Film.objects.filter(pk__in=shared.values("pk")))


def approve(chosen: QuerySet[Film]) -> int:
    """List films for everyone. Returns how many were not listed before."""
    with changes.catalogue_write():
        ids = list(chosen.filter(status=Film.Status.PROPOSED).values_list("pk", flat=True))
        for some in batches(ids):
            Film.objects.filter(pk__in=some).update(status=Film.Status.LISTED)
        films.announce(ids)
        changes.request_rebuild(ratings=len(ids))
    return len(ids)


def unlink_from_member(user: User, film_ids: Collection[int]) -> None:
    """Forget that the member has those of these films that they have said nothing about, nor listed."""
    has_spoken = (
        Exists(Statement.objects.filter(user=user, film=OuterRef("film")))
        | Exists(ListEntry.objects.filter(added_by=user, film=OuterRef("film")))
        | Exists(ImportRow.objects.filter(member_import__user=user, status=LISTED, film=OuterRef("film")))
    )
    with changes.film_removal():
        for some in batches(list(film_ids)):
            AddedBy.objects.filter(~has_spoken, user=user, film__in=some).delete()
            _delete_abandoned(Film.objects.filter(pk__in=some))


def delete_abandoned_films() -> None:
    """Delete the unlisted films that no member has."""
    with changes.film_removal():
        _delete_abandoned(Film.objects.all())


def _without_taken_ids(record: FilmRecord) -> FilmRecord:
    if record.imdb_id and Film.objects.public().filter(imdb_id=record.imdb_id).exists():
        record = replace(record, imdb_id="")
    if record.tmdb_id and Film.objects.public().filter(tmdb_id=record.tmdb_id).exists():
        record = replace(record, tmdb_id=None)
    return record


def _delete_abandoned(among: QuerySet[Film]) -> None:
    abandoned = among.filter(status=Film.Status.PROPOSED, added_by=None, library_items=None)
    # A private set has these too, and now they are its alone.
    claims.leave_to_private_sets(list(abandoned.filter(sources__isnull=False).values_list("pk", flat=True)))
    is_on_a_list = Exists(ListEntry.objects.filter(film=OuterRef("pk"), added_by__isnull=False))
    films.delete_films(abandoned.filter(~is_on_a_list, ratings=None, marks=None))


def _keep_for(user: User, film: Film) -> None:
    """A statement says that they added it, so that no import's undoing takes it away."""
    added = {"user": user, "film": film, "kind": Statement.Kind.ADDED}
    if film.status == Film.Status.PROPOSED and not Statement.objects.filter(**added).exists():
        standings.record(user, [Statement(**added, said_at=timezone.now())])
    link_to_member(user, [film.pk])
