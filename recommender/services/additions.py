"""Films that members add because the catalogue lacks them. Each is theirs alone until it is listed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from recommender.formats.history.entries import tidy
from recommender.formats.matching import FilmIndex
from recommender.formats.records import FilmRecord
from recommender.formats.tables import heading_key
from recommender.formats.titles import USUAL_GENRES, search_key
from recommender.models import Film, Mark, Rating, User
from recommender.services import changes, serving, throttles
from recommender.services.errors import Refusal
from recommender.services.films import as_records, from_record

MEMBERS_TO_LIST = 3
_SYNONYMS = {"family": "children", "sciencefiction": "scifi"}

Holding = Film.added_by.through


def genre_choices() -> list[str]:
    """Ask before `touch_catalogue`, or this process keeps a half-written catalogue under the new stamp."""
    return serving.current().genres or list(USUAL_GENRES)


@transaction.atomic
def add_film(user: User, *, title: str, year: int, genres: Sequence[str] = ()) -> Film:
    """If a film of that title and year is here already, listed or not, the member gets that one."""
    record = FilmRecord("", tidy(title), year, genres=tuple(genres))
    if not record.title:
        raise Refusal("A film needs a title.", field="title")
    site_genres = genre_choices()
    if unknown := set(genres) - set(site_genres):
        raise Refusal(f"There is no genre {min(unknown)!r} here.", field="genres")
    throttles.spend((throttles.ADD_FILM, str(user.pk)))
    changes.touch_catalogue()  # First, so that two members who add a film at once get the same one.
    namesakes = Film.objects.loaded().filter(search_keys__has=search_key(record.title), year=record.year)
    same = FilmIndex(as_records(namesakes)).match(record).found
    if not same and namesakes.filter(status=Film.Status.LISTED).count() > 1:
        raise Refusal("Several films here have that title and year. Search for them.", field="title")
    film = Film.objects.get(pk=same.outside_id) if same else propose(record, site_genres)
    hold(user, [film.pk])
    return film


def propose(record: FilmRecord, site_genres: Sequence[str]) -> Film:
    """Only the site's own genres are kept, so that nobody can add to everyone's menus."""
    known = {heading_key(genre): genre for genre in site_genres}
    plain = (_SYNONYMS.get(heading_key(genre), heading_key(genre)) for genre in record.genres)
    film = from_record(
        replace(record, genres=tuple(known[g] for g in plain if g in known)), status=Film.Status.PROPOSED
    )
    film.save()
    return film


def hold(user: User, film_ids: Collection[int]) -> None:
    """Note that the member has these films, and list those that enough members now have."""
    proposed = Film.objects.filter(status=Film.Status.PROPOSED)
    if held := set(proposed.values_list("pk", flat=True)).intersection(film_ids):
        Holding.objects.bulk_create([Holding(user=user, film_id=pk) for pk in held], ignore_conflicts=True)
        shared = proposed.annotate(members=Count("added_by")).filter(members__gte=MEMBERS_TO_LIST)
        approve(Film.objects.filter(pk__in=shared.values("pk")))


@transaction.atomic
def approve(films: QuerySet[Film]) -> int:
    if listed := films.filter(status=Film.Status.PROPOSED).update(status=Film.Status.LISTED):
        changes.touch_catalogue()
        changes.request_rebuild(ratings=listed)
    return listed


def let_go(user: User, film_ids: Iterable[int]) -> None:
    """Forget that the member has those of these films that they no longer rate or mark."""
    theirs = {"user": user, "film": OuterRef("film")}
    in_use = Q(Exists(Rating.objects.filter(**theirs))) | Q(Exists(Mark.objects.filter(**theirs)))
    idle = Holding.objects.filter(~in_use, user=user, film__status=Film.Status.PROPOSED)
    idle.filter(film__in=set(idle.values_list("film", flat=True)).intersection(film_ids)).delete()
    drop_unheld()


def drop_unheld() -> None:
    Film.objects.filter(status=Film.Status.PROPOSED, added_by=None, ratings=None, marks=None).delete()
