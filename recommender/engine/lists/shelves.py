"""Short lists on a theme, for under the top 10. They change daily, and start with no film repeated."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists import variety
from recommender.engine.lists.filters import DEEPEST_SHARE
from recommender.engine.lists.ranking import top_n
from recommender.engine.lists.wishes import likeness
from recommender.engine.methods.best_match.match import Match
from recommender.engine.ratings import Profile, liked
from recommender.engine.recommender import Recommender
from recommender.engine.scoring import Rules
from recommender.engine.texts import Texts

LENGTH = 5
SHORTEST = 3
# A day's shelf is drawn from this many of its best films, and its subject from this many of the person's.
DRAWN_FROM = 15
MOST_LOVED = 30
RELEASED_WITHIN_YEARS = 2
KINDS = ("new", "like", "director", "library", "gems", "watchlist")
# In stars above the usual film's average. No shelf offers a panned film, and a gem is a good one.
PANNED, GOOD = -0.3, 0.15
# Someone keeps to a genre if this share of their likes have it, which must also be twice its usual share.
KEPT_TO_SHARE, KEPT_TO_LIFT, FEWEST_LIKES = 0.6, 2, 3
# So many films count as like a loved one. A process remembers them for this many loved films.
MOST_ALIKE, MOST_REMEMBERED = 200, 2000

_alike = WeakKeyDictionary[Recommender, dict[tuple[ref[Texts], int], np.ndarray]]()


class Shelf(NamedTuple):
    """`loved_id` is the film that a "like" shelf starts from, and `director` whose a "director" shelf is."""

    kind: str
    film_ids: list[int]
    loved_id: int | None = None
    director: str = ""


class Subjects(NamedTuple):
    """What the shelves on a page were about. They stay so, or go if they have no films left."""

    loved_id: int | None = None
    director: str = ""


class _Theme(NamedTuple):
    """An empty shelf, and the places in the catalogue that it could take. A "like" shelf's are in order."""

    shelf: Shelf
    films: np.ndarray
    shortest: int = SHORTEST
    is_in_use: bool = False


def shelves_for(
    recommender: Recommender, match: Match, day: date, beside: Sequence[int], shown: Subjects, texts: Texts
) -> list[Shelf]:
    """The person's shelves for a day, without the films that are shown `beside` them."""
    stock = _Stock(recommender, match, day, beside)
    # The narrowest themes choose first.
    themes = [
        stock.on_the_watchlist(),
        stock.by_a_loved_director(shown.director),
        stock.new_releases(day),
        stock.like_a_loved_film(shown.loved_id, texts),
        stock.in_the_library(),
        stock.gems(),
    ]
    return sorted(stock.filled([own for own in themes if own]), key=lambda shelf: KINDS.index(shelf.kind))


def released_by_loved_directors(recommender: Recommender, profile: Profile, since: date) -> dict[int, str]:
    """The director, by film id, of each film since that day by someone who could have a shelf."""
    catalogue = recommender.catalogue
    is_recent = catalogue.release_days >= since.toordinal()
    if not is_recent.any():
        return {}
    is_offered = is_recent & recommender.eligible(profile)
    directors: dict[int, str] = {}
    for name, trait in _directors_of(recommender, _loved_films(recommender, profile)[:MOST_LOVED]).items():
        films = recommender.traits.films_with(trait)
        for film_id in catalogue.ids[films[is_offered[films]]].tolist():
            directors.setdefault(film_id, name)
    return directors


class _Stock:
    """The films that are left for one person's shelves."""

    def __init__(self, recommender: Recommender, match: Match, day: date, beside: Sequence[int]) -> None:
        self.recommender, self.traits = recommender, recommender.traits
        self.catalogue = recommender.catalogue
        self.match, profile = match, match.profile
        self.is_beside = self.catalogue.among(beside)
        self.is_eligible = recommender.eligible(profile)
        self.is_decent = self.is_eligible & (self.traits.fame.acclaim > PANNED)
        self.is_left = self.is_decent & ~self.is_beside
        times = np.zeros(len(profile.stars)) if profile.times is None else profile.times
        is_from_today = times >= datetime.combine(day, time(), UTC).timestamp()
        self.rated_today = self.catalogue.among(profile.film_ids[is_from_today])
        self.all_loved = _loved_films(recommender, profile)
        # What is rated today counts from tomorrow, or each tap could change a shelf's subject or empty it.
        loved = _loved_films(recommender, profile.only(~is_from_today)) or self.all_loved
        self.loved = loved[:MOST_LOVED]
        self.is_their_kind = self._of_their_genre(loved)
        self.seed = f"{profile.user_id} {day}"

    def filled(self, themes: list[_Theme]) -> Iterator[Shelf]:
        """Today's draw from each theme's best, less likely letdowns. All the films are scored in one go."""
        films = np.unique(np.concatenate([theme.films for theme in themes]))
        if not len(films):
            return
        scores, rules = self.match.scores_of(films), self.match.rules(films)
        is_free = np.ones(len(films), bool)
        for shelf, own, shortest, is_in_use in themes:
            places = films.searchsorted(own)
            # They chose their watchlist themselves, and a shelf that they are working through must stay.
            is_welcome = is_free[places] & (~rules.is_letdown[places] | (shelf.kind == "watchlist"))
            if is_welcome.any() or not is_in_use:
                places = places[is_welcome]
            if shelf.kind != "like":
                places = places[np.argsort(-scores[places], kind="stable")]
            places = places[: DRAWN_FROM + variety.RESERVES]
            own_rules = Rules(rules.asked_for, rules.is_letdown[places], np.empty(0, np.int64))
            best = self.catalogue.ids[
                variety.varied(self.traits, films[places], DRAWN_FROM, [own_rules])
            ].tolist()
            if len(best) >= shortest:
                drawn = sorted(best, key=self._lot)[:LENGTH]
                is_free &= ~np.isin(self.catalogue.ids[films], drawn)
                yield shelf._replace(film_ids=[film_id for film_id in best if film_id in drawn])

    def on_the_watchlist(self) -> _Theme:
        is_wanted = self.catalogue.among(self.match.profile.watchlist) & self.is_eligible & ~self.is_beside
        return _Theme(Shelf("watchlist", []), self.match.candidates(is_wanted), shortest=1)

    def new_releases(self, day: date) -> _Theme:
        is_new = self.catalogue.years >= day.year - RELEASED_WITHIN_YEARS
        return _Theme(Shelf("new", []), self.match.candidates(self.is_left & self.is_their_kind & is_new))

    def in_the_library(self) -> _Theme | None:
        profile = self.match.profile
        if profile.limits.in_library:
            return None
        return _Theme(
            Shelf("library", []), self.match.candidates(self.is_left & self.catalogue.among(profile.library))
        )

    def gems(self) -> _Theme | None:
        """Good films, far less known than those beside them. In a small catalogue, the least known."""
        fame = self.traits.fame
        if not (self.is_beside.any() and self.is_left.any()):
            return None
        is_hidden = fame.renown <= np.median(fame.renown[self.is_beside]) * DEEPEST_SHARE
        if np.count_nonzero(is_hidden & self.is_left) < DRAWN_FROM:
            is_hidden = fame.renown <= np.sort(fame.renown[self.is_left])[:DRAWN_FROM][-1]
        is_good = (fame.acclaim >= GOOD) | ~fame.has_acclaim
        return _Theme(
            Shelf("gems", []), self.match.candidates(self.is_left & self.is_their_kind & is_hidden & is_good)
        )

    def by_a_loved_director(self, shown: str) -> _Theme | None:
        if (
            director := _directors_of(self.recommender, self.all_loved).get(shown) if shown else None
        ) is not None:
            films = self.traits.films_with(director)
            # Rating one of a director's films can lift all the others into the top 10. The shelf then
            # repeats them, so that it does not vanish while the person is working through it.
            is_offered = self.is_left if self.is_left[films].any() else self.is_decent
            return _Theme(Shelf("director", [], director=shown), films[is_offered[films]], 1, is_in_use=True)
        directors = _directors_of(self.recommender, self.loved)
        for name in sorted(directors, key=self._lot):
            films = self.traits.films_with(directors[name])
            left = films[self.is_left[films]]
            if len(left) and len(left) + self.rated_today[films].sum() >= SHORTEST:
                return _Theme(Shelf("director", [], director=name), left, shortest=1)
        return None

    def like_a_loved_film(self, shown: int | None, texts: Texts) -> _Theme | None:
        if not self.loved:
            return None
        loved_id = shown if shown is not None and shown in self.all_loved else min(self.loved, key=self._lot)
        films = _most_alike(self.recommender, texts, loved_id)
        if self.is_their_kind[positions(self.catalogue.ids, [loved_id])[0]]:
            films = films[self.is_their_kind[films]]
        return _Theme(Shelf("like", [], loved_id), films[self.is_left[films]])

    def _of_their_genre(self, loved: list[int]) -> np.ndarray:
        """Which films have the genre that the person keeps to. If there is none, all do."""
        genres, counts = np.unique(_traits_of(self.recommender, loved, "genres"), return_counts=True)
        shares = counts / max(len(loved), 1)
        lifts = shares / self.traits.usual[genres] * (shares >= KEPT_TO_SHARE) * (counts >= FEWEST_LIKES)
        if lifts.max(initial=0) < KEPT_TO_LIFT:
            return np.ones(len(self.catalogue), bool)
        return self.catalogue.among(self.catalogue.ids[self.traits.films_with(genres[lifts.argmax()])])

    def _lot(self, subject: object) -> bytes:
        """Each subject draws its own lot, so that rating one film does not shuffle the others."""
        return hashlib.sha256(f"{self.seed} {subject}".encode()).digest()


def _loved_films(recommender: Recommender, profile: Profile) -> list[int]:
    """Their highest rated, the latest first, and then their other likes."""
    times = np.zeros(len(profile.stars)) if profile.times is None else profile.times
    order = np.lexsort((-times, -profile.stars))
    loved = np.append(profile.film_ids[order[liked(profile.stars)[order]]], profile.liked)
    return loved[positions(recommender.catalogue.ids, loved) >= 0].tolist()


def _directors_of(recommender: Recommender, film_ids: list[int]) -> dict[str, int]:
    """Their traits, by name."""
    own = _traits_of(recommender, film_ids, "directors")
    return {recommender.traits.name_of(trait)[1]: trait for trait in own.tolist()}


def _traits_of(recommender: Recommender, film_ids: list[int], kind: str) -> np.ndarray:
    """Each as many times as these films have it."""
    cells = recommender.traits.cells_of(positions(recommender.catalogue.ids, film_ids), kind)
    return recommender.traits.by_film.indices[cells]


def _most_alike(recommender: Recommender, texts: Texts, film_id: int) -> np.ndarray:
    """Remembered, since a shelf keeps its subject through a day's taps."""
    known, question = _alike.setdefault(recommender, {}), (ref(texts), film_id)
    if (films := known.get(question)) is None:
        if len(known) >= MOST_REMEMBERED:
            known.clear()
        scores, listed = likeness(recommender, film_id, texts), recommender.catalogue.listed
        films = known[question] = top_n(scores, listed, MOST_ALIKE, recommender.rating_counts)
    return films
