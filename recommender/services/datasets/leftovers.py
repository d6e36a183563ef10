"""Deleting in short transactions: withdrawn sets, the remains of failed imports, and films."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from django.db.models import Exists, ManyToOneRel, Model, OuterRef, QuerySet

from recommender.models import (
    Arrival,
    Dataset,
    DeletedFilm,
    Film,
    FilmClaim,
    FormerId,
    Offer,
    PooledRating,
    Rating,
    TwinQuestion,
    User,
)
from recommender.services.base import changes, locks
from recommender.services.base.bulk import RATINGS_PER_TURN
from recommender.services.base.turns import Turns, id_batches
from recommender.services.catalogue import claims, films
from recommender.services.errors import Refusal
from recommender.services.histories import row_viewings

_GO_WITH_A_FILM = (Arrival, FilmClaim, FormerId, Offer, PooledRating, TwinQuestion)
FILMS_A_TURN = 100


@contextmanager
def sole_import() -> Iterator[Callable[[], None]]:
    """Be the only import or deletion. Yields the function that clears leftovers, which is safe only then."""
    with locks.exclusive("dataset-import") as taken:
        if not taken:
            raise Refusal("Another data set is being imported or deleted. Try again when that has finished.")
        yield _clear_leftovers


def _clear_leftovers() -> None:
    turns = Turns()
    for dataset in Dataset.objects.filter(ready=False):
        for pks in id_batches(dataset.raters.all(), 200):
            delete_ratings_in_turns(Rating.objects.filter(user__in=pks), turns)
            with turns.take():
                User.objects.filter(pk__in=pks).delete()
        for pks in id_batches(Film.objects.loaded().filter(pk__in=dataset.film_sources.values("film"))):
            with turns.take():
                claims.keep_listed(pks)
        with turns.take():
            dataset.delete()
    hidden = Film.objects.filter(status=Film.Status.LOADING)
    for pks in id_batches(hidden):
        with turns.take(), changes.film_removal():
            films = hidden.filter(pk__in=pks)
            unreferenced(films).delete()
            if films.update(status=Film.Status.LISTED):  # Somebody rated it just as it was being hidden.
                claims.keep_listed(pks)
                changes.outdate_catalogue(pks)
                changes.request_rebuild(urgent=True)


def unreferenced(films: QuerySet[Film], *, ignoring: Collection[type[Model]] = ()) -> QuerySet[Film]:
    """The films that no row of any other table points to, and that no source of details has brought."""
    for relation in Film._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.field.model not in (*ignoring, *_GO_WITH_A_FILM):
            pointing = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            films = films.filter(~Exists(pointing))
    return films.exclude(claims.IN_A_CATALOGUE)


def delete_ratings_in_turns(ratings: QuerySet[Rating], turns: Turns) -> int:
    """For data sets' ratings, which leave no statement behind. Returns how many there were."""
    total, deleted = 0, RATINGS_PER_TURN
    while deleted == RATINGS_PER_TURN:
        with turns.take():
            deleted, _ = Rating.objects.filter(pk__in=ratings.values("pk")[:RATINGS_PER_TURN]).delete()
        total += deleted
    return total


def delete_in_turns(chosen: QuerySet[Film]) -> None:
    """Data sets' ratings go first, as they are the bulk. Members' go with the film, in one transaction."""
    turns = Turns()
    for some in id_batches(chosen, FILMS_A_TURN):
        deleted = delete_ratings_in_turns(
            Rating.objects.filter(film__in=some, user__dataset__isnull=False), turns
        )
        with turns.take():
            listed = Film.objects.listed().filter(pk__in=some).values(*DeletedFilm.FACTS)
            DeletedFilm.objects.bulk_create(DeletedFilm(**facts) for facts in listed)
            with changes.film_removal():
                row_viewings.keep_from_deletion(some)
                films.delete_films(Film.objects.filter(pk__in=some))
            changes.request_rebuild(ratings=deleted)
