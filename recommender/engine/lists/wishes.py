"""How well each film fits what someone asked for. Similar films are a wish that names one film."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists.dials import along_dials
from recommender.engine.lists.ranking import top_n
from recommender.engine.lists.similar import nearness_to, shared_with
from recommender.engine.recommender import Recommender
from recommender.engine.scoring import Scoring
from recommender.engine.texts import Texts

# `make bench PARTS=ask_weights` writes this. Each part has a weight for each form of wish.
WEIGHTS = Path(__file__).with_name("wish_weights.json")
FORMS = ("A bare wish", "A chat", "Like a film", "Like a film, but", "A chat that names a film")
# A film fits some themes if it has this share of them, a vector this much nearer than most, or this much
# of their shortlists.
LEAST_THEMES, LEAST_NEARNESS, LEAST_SHORTLISTED = 0.25, 0.2, 0.3
# Of the films that score best so far, so many have their vectors read, and so many get every part.
READ_FOR_MEANING, CANDIDATES = 6000, 2000
# Taste orders this many of the films that fit best, and none that is this far behind the tenth.
MOST_FITTING, FURTHEST_BEHIND = 300, 3.0
# Sequels are the most alike, but everyone knows of them, and they seldom differ in the way that was asked.
MOST_SEQUELS = 3
# Fame counts only up to this share of the greatest, or the same few hits would be like every film.
KNOWN_ENOUGH = 0.78
TASTE_WEIGHT, MOST_FOR_TASTE = 0.35, 1.2

Terms = tuple[int, ...]


class Wish(NamedTuple):
    """In each `Terms`, any one will do. A film must have one from each of `needs`, and none of `without`.

    `dials` are names, each with from −1 for less to 1 for more: than the films in `like`, or else than most.
    `newness` is 1 for newer films, and −1 for older. `vector` is the request's own.
    Both kinds of shortlists are terms, with weights.
    """

    like: tuple[int, ...] = ()
    themes: tuple[Terms, ...] = ()
    shortlists: Mapping[int, float] = {}
    unwanted_shortlists: Mapping[int, float] = {}
    genres: tuple[Terms, ...] = ()
    origins: tuple[Terms, ...] = ()
    people: tuple[Terms, ...] = ()
    needs: tuple[Terms, ...] = ()
    without: Terms = ()
    dials: tuple[tuple[str, float], ...] = ()
    newness: int = 0
    is_for_gems: bool = False
    vector: np.ndarray | None = None
    chattiness: float = 0.0

    @property
    def differs(self) -> bool:
        """Whether it asks for more than likeness to the films that it names."""
        return bool(self.themes or self.genres or self.origins or self.dials or self.without)

    @property
    def blend(self) -> np.ndarray:
        """How far it is each of `FORMS`."""
        bare_form, chatty_form = (2 + self.differs, 4) if self.like else (0, 1)
        blend = np.zeros(len(FORMS))
        blend[[bare_form, chatty_form]] = 1 - self.chattiness, self.chattiness
        return blend

    @property
    def is_only_words(self) -> bool:
        """Then a film that has nothing to do with them is no answer."""
        others = (self.like, self.genres, self.origins, self.people, self.needs, self.dials)
        return bool(self.themes) and not any(others) and not self.without and self.chattiness < 0.5


class Fit(NamedTuple):
    """`parts` are what the `scores` are made of. `fits` says which films answer the wish at all."""

    parts: dict[str, np.ndarray]
    scores: np.ndarray
    fits: np.ndarray

    def best(self, eligible: np.ndarray) -> np.ndarray:
        """Which of these films fit well enough to be offered."""
        films = top_n(self.scores, eligible & self.fits, MOST_FITTING, self.scores)
        is_best = np.zeros(len(eligible), bool)
        if len(films):
            is_best[films[self.scores[films] >= self.scores[films[:10]].min() - FURTHEST_BEHIND]] = True
        return is_best

    def for_taste(self, match: Scoring, anyone: Scoring, among: np.ndarray) -> np.ndarray:
        """The scores, with those `among` moved by how much better each suits this person than `anyone`."""
        films, scores = np.flatnonzero(among), self.scores.copy()
        gains = match.scores_of(films) - anyone.scores_of(films)
        gains -= gains.mean() if len(films) else 0
        scores[films] += MOST_FOR_TASTE * np.tanh(gains * (TASTE_WEIGHT / MOST_FOR_TASTE))
        return scores


@cache
def stored_weights() -> dict[str, list[float]]:
    return json.loads(WEIGHTS.read_text())


def likeness(recommender: Recommender, film_id: int, texts: Texts | None = None) -> np.ndarray:
    """How like this one each film in the catalogue is."""
    return fit_of(recommender, texts or Texts(recommender.catalogue), Wish(like=(film_id,))).scores


def fit_of(
    recommender: Recommender,
    texts: Texts,
    wish: Wish,
    last_year: int | None = None,
    allowed: np.ndarray | None = None,
) -> Fit:
    """Films count as new by how near they are to `last_year`, or else to the catalogue's end.

    Indexes give every film a rough score. The dearer parts are worked out for the best of the `allowed`,
    and are 0 for the rest.
    """
    catalogue = recommender.catalogue
    named = positions(catalogue.ids, wish.like)
    named = named[named >= 0]
    known = wish._replace(themes=tuple(own for own in wish.themes if any(map(texts.films_with, own))))
    parts = _standing(recommender, known, last_year) | _by_terms(texts, known)
    fits = _within_limits(texts, wish, allowed)
    if len(named):
        parts |= shared_with(recommender, texts, named)
        fits[named] = False
        if wish.dials and wish.chattiness < 0.5 and parts["shared_genres"].any():
            fits &= parts["shared_genres"] > 0  # Or anything light would do for a lighter thriller.
    if wish.dials:
        parts["dials"], is_that_way = along_dials(catalogue, wish.dials, named)
        fits &= is_that_way
    scores = weighed(parts, stored_weights(), wish)

    def best(among: np.ndarray, n: int) -> np.ndarray:
        return among if len(among) <= n else among[np.argpartition(-scores[among], n)[:n]]

    def add(found: dict[str, np.ndarray], films: np.ndarray) -> None:
        for name, values in found.items():
            parts[name] = np.zeros(len(catalogue), np.float32)
            parts[name][films] = values
        scores[films] += weighed(found, stored_weights(), wish)

    # No unlisted film may set a standard or take a place, or it would show in the answer.
    films = np.flatnonzero(fits & catalogue.listed)
    if wish.vector is not None:
        films = best(films, READ_FOR_MEANING)
        add({"meaning": texts.nearness(wish.vector, films)}, films)
    if wish.is_only_words:
        fits &= _touch_on(parts, films)
        films = films[fits[films]]
    if len(named) and wish.chattiness < 0.5:
        sequels = films[parts["series"][films] > 0]
        further = sequels[np.argsort(-scores[sequels])[0 if wish.differs else MOST_SEQUELS :]]
        add({"further_sequels": np.full(len(further), -1, np.float32)}, further)
    if len(named):
        films = best(films, CANDIDATES)
        near = nearness_to(recommender, texts, named, films, wish.dials)
        if wish.newness:
            del near["years"]
        add({f"shared_{name}": values for name, values in near.items()}, films)
    return Fit(parts, scores, fits)


def weighed(parts: Mapping[str, np.ndarray], weights: Mapping[str, list[float]], wish: Wish) -> np.ndarray:
    scores, blend = np.zeros(len(next(iter(parts.values()))), np.float32), wish.blend
    for name, values in parts.items():
        if weight := np.float32(blend @ weights[name]):
            scores += weight * values
    return scores


def _standing(recommender: Recommender, wish: Wish, last_year: int | None) -> dict[str, np.ndarray]:
    fame, steps = recommender.traits.fame, recommender.traits.years.steps
    level = np.log1p(fame.renown, dtype=np.float32) / 4
    is_met = steps[steps <= (last_year or recommender.last_year)]
    ages = np.append((is_met.max(initial=0) - steps).clip(0), 30).astype(np.float32)
    by_year = {"just_out": np.exp(-ages / 1.5), "recent": np.exp(-ages / 6), "modern": np.exp(-ages / 25)}
    if wish.newness:
        by_year["era"] = by_year["recent"] if wish.newness > 0 else np.minimum(ages / 45, 1)
    parts = {name: values[recommender.traits.years.places] for name, values in by_year.items()}
    parts |= {"fame": level, "acclaim": fame.acclaim}
    highest = level.max(initial=0, where=recommender.catalogue.listed)
    parts["recent_hit"] = parts["recent"] * level
    if not wish.like:  # The less that its words and shortlists say, the more a wish is for any good film.
        vagueness = (1 - sum(wish.shortlists.values())) / (1 + len(wish.themes)) ** 2
        parts["merit"] = (level + fame.acclaim / 2) * np.float32(vagueness)
    elif wish.chattiness < 0.5:
        parts["fame"] = np.minimum(level, KNOWN_ENOUGH * highest)
    if wish.is_for_gems:
        parts["obscurity"] = -np.abs(level - 0.6 * highest) - level / 2 + fame.acclaim
    return parts


def _by_terms(texts: Texts, wish: Wish) -> dict[str, np.ndarray]:
    parts = {"described": texts.fullness}
    for name in ("genres", "origins", "people"):
        if groups := getattr(wish, name):
            parts[name] = np.mean([texts.having(terms) for terms in groups], axis=0)
    if wish.shortlists:
        parts["shortlists"] = np.sqrt(texts.sum_of(wish.shortlists))
    if wish.unwanted_shortlists:
        parts["unwanted_shortlists"] = -np.sqrt(texts.sum_of(wish.unwanted_shortlists))
    if wish.themes:
        parts["themes"] = texts.share_of(wish.themes)
        # Most of many words point to one film's story. All of a few say more than a shortlist for just one.
        parts["story"] = parts["themes"] * np.float32(np.log(len(wish.themes)))
        parts["every_theme"] = parts["themes"] ** 4 * (len(wish.themes) > 1)
    return parts


def _within_limits(texts: Texts, wish: Wish, allowed: np.ndarray | None) -> np.ndarray:
    fits = texts.having(wish.without) == 0
    for terms in wish.needs:
        fits &= texts.having(terms) > 0
    return fits if allowed is None else fits & allowed


def _touch_on(parts: Mapping[str, np.ndarray], films: np.ndarray) -> np.ndarray:
    """Which films have enough of a wish's words or meaning. No film has much of a long sentence."""
    shares = parts.get("themes", np.zeros_like(parts["fame"]))
    enough = min(LEAST_THEMES, shares[films].max(initial=0) / 2)
    is_near = (parts.get("meaning", 0) >= LEAST_NEARNESS) | (parts.get("shortlists", 0) >= LEAST_SHORTLISTED)
    return ((shares >= enough) & (shares > 0)) | is_near
