"""How a film has been rated."""

from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from recommender.engine.catalogue import positions
from recommender.engine.privacy import CROWD, FEWEST_PEOPLE
from recommender.formats.records import HALF_STARS
from recommender.models import Film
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


def spread_of(ratings: QuerySet[Any]) -> Spread:
    counts = dict(ratings.order_by().values_list("stars").annotate(Count("pk")))
    return Spread([counts.get(stars, 0) for stars in HALF_STARS])


def public_spread(film: Film) -> Spread | None:
    """How a film has been rated, or None if by too few. As in a build, members count only in a crowd."""
    of_raters, of_members = _raters_spread(film), spread_of(film.pooled_ratings.all())
    if of_members.total >= CROWD:
        return Spread([sum(both) for both in zip(of_raters.counts, of_members.counts, strict=True)])
    return of_raters if of_raters.total >= FEWEST_PEOPLE else None


def _raters_spread(film: Film) -> Spread:
    model = live_model.current().recommender.model
    (column,) = positions(model.film_ids, [film.pk])
    is_much_rated = column >= 0 and model.raters_spread[column].sum() > COUNTED_LIVE
    # The model counts a client's events as stars, which nobody gave.
    if is_much_rated and not film.events.filter(user__dataset__is_published=True).exists():
        return Spread(model.raters_spread[column].tolist())
    return spread_of(film.ratings.filter(in_public("user__dataset")))
