"""Reading the catalogue: searches, and how a film has been rated."""

import re
from typing import NamedTuple

from django.db.models import Case, Count, Q, QuerySet, When

from recommender.engine.catalogue import positions
from recommender.formats.records import HALF_STARS
from recommender.formats.titles import search_key
from recommender.models import Film, Rating
from recommender.services import serving

LONGEST_SEARCH = 200
LEAST_RATERS = 5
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


def search(
    films: QuerySet[Film], text: str = "", *, genre: str = "", decade: int | None = None
) -> QuerySet[Film]:
    """An exact title first, then the most rated. A year at the end of `text` may be the film's."""
    if genre:
        films = films.filter(genres__has=genre)
    if decade is not None:
        films = films.filter(year__range=(decade, decade + 9))
    if not text.strip():
        return films.order_by("-rating_count", "pk")
    text = re.sub(r"(?i),\s*(the|an?)(?=\s*(\(?[0-9]{4}\)?)?\s*$)", "", text)  # "Matrix, The"
    found, exact = _title_tests(search_key(text))
    if dated := re.fullmatch(r"(.*\S)\s+\(?([12][0-9]{3})\)?", text.strip()):
        found_too, exact_too = (test & Q(year=int(dated[2])) for test in _title_tests(search_key(dated[1])))
        found, exact = found | found_too, exact | exact_too
    return films.filter(found).order_by(Case(When(exact, then=0), default=1), "-rating_count", "pk")


def _title_tests(key: str) -> tuple[Q, Q]:
    words = [Q(search_keys__contains=word) for word in key.split()] or [Q(pk__isnull=True)]
    return Q(*words), Q(search_keys__has=key)


def spread_of(ratings: QuerySet[Rating]) -> Spread:
    counts = dict(ratings.order_by().values_list("stars").annotate(Count("pk")))
    return Spread([counts.get(stars, 0) for stars in HALF_STARS])


def public_spread(film: Film) -> Spread | None:
    """None until enough people have rated the film that no one's own rating can be read from it."""
    model = serving.current().recommender.model
    (column,) = positions(model.film_ids, [film.pk])
    if column >= 0 and model.spread[column].sum() > COUNTED_LIVE:
        return Spread(model.spread[column].tolist())
    spread = spread_of(film.ratings.exclude(user__dataset__ready=False))
    return spread if spread.total >= LEAST_RATERS else None
