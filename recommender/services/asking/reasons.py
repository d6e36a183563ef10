"""Why a film answers a request: the most telling thing that it has of what was asked for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import compress, pairwise
from typing import cast

import numpy as np
from django.utils.text import get_text_list

from recommender.engine.catalogue import positions
from recommender.engine.lists.wishes import LEAST_NEARNESS, Fit
from recommender.engine.reasons import NO_GENRE, Ground, Reason, link_grounds, merit_grounds, varied_reasons
from recommender.engine.texts import SHORTLISTS
from recommender.formats.asking.terms import Sort, opening_and_story, person_term, term, theme_term, words_in
from recommender.models import Film
from recommender.services.asking.shortlists import names_by_term
from recommender.services.asking.understanding import Understanding
from recommender.services.catalogue.films import by_id

MOST_NAMES = 2
LEAST_CO_RATINGS = 0.4
# A shortlist with less of a wish's weight is too far from it to be named.
SHORTLIST_WORTH, LEAST_WEIGHT = 12, 0.05
_PRAISE = re.compile(r"classic|oscar|award|criterion|\b(best|good|great)\b|franchise|sequel")
# These mark the ground that stands for the member's own reason, and the one that is always there.
PERSONAL, LAST_RESORT = "personal", Ground(0.1, "fame")


def reasons_for(
    asked: Understanding, fit: Fit, film_ids: Sequence[int], personal: Sequence[Reason | None]
) -> list[Reason]:
    """`personal` are the reasons that the member's own list would give."""
    films, traits = by_id([*film_ids, *asked.like]), asked.library.recommender.traits
    named = [films[film_id] for film_id in asked.like if film_id in films]
    named_ids, ties = np.array([film.pk for film in named], np.int64), np.full(len(named), "liked")
    named_places, places = (positions(traits.catalogue.ids, ids) for ids in (named_ids, film_ids))
    all_grounds, shortlisted = [], _by_shortlists(asked, named_places, places)
    for film_id, place, own, listed in zip(film_ids, places.tolist(), personal, shortlisted, strict=True):
        parts = {name: float(values[place]) for name, values in fit.parts.items()}
        links = link_grounds(traits, place, named_places, ties, np.ones(len(named)))
        grounds = [*filter(_is_a_likeness, links), *listed]
        if film := films.get(film_id):
            grounds += [*_by_request(asked, film, parts), *_by_named_films(film, named, parts)]
        if own and (own.film_ids or not grounds):  # One that holds for anyone says less than what was asked.
            grounds.append(Ground(0.7, PERSONAL))
        all_grounds.append(grounds or [*merit_grounds(traits, place, date.today()), LAST_RESORT])
    told = cast(list[Reason], varied_reasons(all_grounds, named_ids, ties))
    return [
        own if own and reason.kind == PERSONAL else reason._replace(tie="named")
        for reason, own in zip(told, personal, strict=True)
    ]


def _is_a_likeness(ground: Ground) -> bool:
    """That two films won prizes does not make them alike, and nobody said that they like the one named."""
    return ground.kind != "ratings" and not (ground.kind == "tags" and _PRAISE.search(ground.names[0]))


def _by_shortlists(asked: Understanding, named: np.ndarray, films: np.ndarray) -> list[list[Ground]]:
    """For each film, those that it is on: of the ones that were asked for, or that have a named film too."""
    texts, names = asked.library.texts, names_by_term()
    grounds = {
        own: Ground(SHORTLIST_WORTH * weight**0.5, "shortlist", (names[own],))
        for own, weight in asked.wish.shortlists.items()
        if weight >= LEAST_WEIGHT
    }
    for row, film in enumerate(named.tolist()):
        shared = {own: strength for own, strength in texts.terms_of(film, SHORTLISTS).items() if own in names}
        grounds |= {own: Ground(2.5 * shared[own], "shortlist", (names[own],), [row]) for own in shared}
    return [list(compress(grounds.values(), is_on)) for is_on in texts.strengths(list(grounds), films).T]


def _by_request(asked: Understanding, film: Film, parts: dict[str, float]) -> Iterator[Ground]:
    wish = asked.wish
    wanted = {own for terms in wish.themes for own in terms}
    if tags := [tag for tag in film.tags if wanted and wanted & _terms_in_tag(tag)]:
        yield Ground(6, "tags", (_listed(tags),))
    themes = asked.request.wanted("theme") if parts.get("themes") else []
    in_text = _terms_in(f"{film.title}. {film.premise} {film.summary}") if themes and not tags else set()
    if found := [own.label for own in themes if in_text.intersection(own.value)]:
        yield Ground(3, "words", (_listed([f"“{label}”" for label in found]),))
    if parts.get("meaning", 0) >= LEAST_NEARNESS and _has_story(film):
        yield Ground(1, "meaning")
    people = {own for terms in wish.people for own in terms}
    for kind, names in (("directors", film.directors), ("cast", film.cast)):
        for name, words in zip(names, map(words_in, names), strict=True):
            if words and people & {person_term(words), term(Sort.SURNAME, words[-1])}:
                yield Ground(2.5, kind, (name,))
    genres = {own for terms in wish.genres for own in terms}
    genre = _listed([name for name in film.genres if term(Sort.GENRE, name) in genres] or film.genres)
    if genre and wish.origins and film.countries:
        yield Ground(0.6, "genre_and_country", (genre, film.countries[0]))
    if genre and genres and film.year:
        yield Ground(0.3, "genre_and_year", (genre, str(film.year)))


def _by_named_films(film: Film, named: list[Film], parts: dict[str, float]) -> Iterator[Ground]:
    """What the top 10 cannot see, or would not mention."""
    for row, other in enumerate(named):
        genres = [genre for genre in film.genres if genre in other.genres and genre != NO_GENRE]
        if len(genres) > 1:
            yield Ground(0.1, "genres", tuple(genres[:MOST_NAMES]), [row])
    if len(named) != 1:  # With several, the parts do not say which one it is like.
        return
    if parts.get("series") and not (film.series and film.series == named[0].series):
        yield Ground(5, "sequel", (), [0])
    if parts.get("co_ratings", 0) >= LEAST_CO_RATINGS:
        yield Ground(1.3, "fans", (), [0])
    if parts.get("shared_meaning", 0) >= LEAST_NEARNESS and _has_story(film) and _has_story(named[0]):
        yield Ground(1.2, "story", (), [0])


def _has_story(film: Film) -> bool:
    """A film without one has a vector too, of its title, genres and tags."""
    return bool(film.premise or film.plot or opening_and_story(film.summary)[1])


def _terms_in(text: str) -> set[int]:
    words = words_in(text)
    phrases = [*words, *map(" ".join, pairwise(words)), *map(" ".join, zip(words, words[2:], strict=False))]
    return set(map(theme_term, phrases))


_terms_in_tag = lru_cache(5000)(_terms_in)


def _listed(names: Sequence[str]) -> str:
    return str(get_text_list(list(names[:MOST_NAMES]), "and"))
