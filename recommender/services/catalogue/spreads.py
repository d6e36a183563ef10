"""How a film has been rated."""

from typing import NamedTuple

from django.db.models import Count, QuerySet

from recommender.engine.catalogue import positions
from recommender.engine.privacy import CROWD, FEWEST_PEOPLE
from recommender.formats.records import HALF_STARS
from recommender.models import Film, Rating
from recommender.models.datasets import in_public
from recommender.services.recommending import live_model

# Past this many, counting takes longer than the rest of the page, and one more rating would not show.
COUNTED_LIVE = 1000


class Spread(NamedTuple):
    """How many ratings there are at each half star."""

    counts: list[int]

    @property
    def total(self) -> int:
        return sum(self.counts)

    @property
    def average(self) -> float:
        return sum(stars * count for stars, count in zip(HALF_STARS, self.counts, strict=True)) / self.total


def spread_of(ratings: QuerySet[Rating]) -> Spread:
    counts = dict(ratings.order_by().values_list("stars").annotate(Count("pk")))
    return Spread([counts.get(stars, 0) for stars in HALF_STARS])


def _has_public_events(film: Film) -> bool:
    return film.events.filter(user__dataset__is_published=True).exists()


def public_spread(film: Film) -> Spread | None:
    """How a film has been rated, or None if by too few. As in a build, members count only in a crowd."""
    model = live_model.current().recommender.model
    (column,) = positions(model.film_ids, [film.pk])
    # The model counts a client's events as stars, which nobody gave.
    if column >= 0 and model.spread[column].sum() > COUNTED_LIVE and not _has_public_events(film):
        return Spread(model.spread[column].tolist())
    of_raters = spread_of(film.ratings.filter(in_public("user__dataset")))
    of_members = spread_of(film.ratings.filter(user__dataset=None))
    if of_members.total >= CROWD:
        return Spread([sum(both) for both in zip(of_raters.counts, of_members.counts, strict=True)])
    return of_raters if of_raters.total >= FEWEST_PEOPLE else None
