"""From a request's text to a wish that the engine can score, with the filters that it implies."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from anyascii import anyascii

from recommender.engine.catalogue import DIALS, UNKNOWN, positions
from recommender.engine.lists.filters import USUAL_LENGTH, Filters
from recommender.engine.lists.wishes import Fit, Terms, Wish, fit_of
from recommender.engine.recommender import Recommender
from recommender.engine.texts import Texts
from recommender.formats.asking import vocabulary
from recommender.formats.asking.pieces import Piece, Request
from recommender.formats.asking.requests import read_request
from recommender.formats.asking.sentence import Titled
from recommender.formats.asking.terms import Sort, term, words_in
from recommender.formats.asking.vocabulary import FEELINGS
from recommender.formats.searching import Kind, SearchIndex
from recommender.services.asking.shortlists import shortlists_for
from recommender.services.catalogue import vectors
from recommender.services.recommending import cards, live_model

SHORT_MINUTES, SHORTER_BY = 95, 10
MOST_THEMES = 20
# A mood that is ruled out takes with it the films that stand this high on its dial, which runs to 4.
HIGH_ON_A_DIAL = 2.5
STRICT_TONES = {"Scary": "not-scary", "Violent": "not-violent"}
# A search fits a title at least this well if it has whole words of it, or all of it but for a slip.
LEAST_FIT = 0.55
# A surname is one person's if their films have this share of the fame of all that bear it.
SURNAME_SHARE, MOST_FILMS_OF_A_SURNAME = 0.7, 20

# For each of these, a film needs one that was asked for.
_NEEDED = (("country", "language"), ("person",))
_LAST_LATIN_LETTER = "\u024f"


def _genre_of(feeling: str) -> Terms:
    return (term(Sort.GENRE, FEELINGS[feeling].genre),)


class Chip(TypedDict):
    """`without` is the request less this."""

    kind: str
    label: str
    is_unwanted: bool
    without: str


@dataclass(frozen=True)
class Library:
    """The films that a request can name: those that anyone of this age may be shown."""

    recommender: Recommender
    texts: Texts
    names: SearchIndex
    age_limit: int | None

    @classmethod
    def current(cls, age_limit: int | None) -> "Library":
        served = live_model.current()
        return cls(served.recommender, served.films.texts, served.films.names, age_limit)

    @cached_property
    def is_shown(self) -> np.ndarray:
        catalogue = self.recommender.catalogue
        return catalogue.listed & Filters(age=self.age_limit).allows(catalogue)

    def fame_of(self, film: int) -> float:
        """From 0 to 1."""
        return float(np.log1p(self.recommender.traits.fame.renown[film]) / self._most_fame)

    @cached_property
    def _most_fame(self) -> float:
        renown = self.recommender.traits.fame.renown[self.recommender.catalogue.listed]
        return float(np.log1p(renown.max(initial=1)))

    def films_titled(self, keys: Sequence[str]) -> dict[str, list[Titled]]:
        found = defaultdict[str, list[Titled]](list)
        for key, film_id, kind in self.names.titled(list(set(keys))):
            (film,) = positions(self.recommender.catalogue.ids, [film_id])
            if film >= 0 and self.is_shown[film]:
                found[key].append(self._titled(film, is_whole=kind == Kind.TITLE))
        return found

    def films_called(self, name: str) -> list[Titled]:
        catalogue, matches = self.recommender.catalogue, self.names.matches(name, (Kind.TITLE, Kind.PART))
        is_called = catalogue.among(matches.ids[np.maximum(matches.typed, matches.guessed) >= LEAST_FIT])
        series = [own for own in catalogue.series.names if f" {name.lower()} " in f" {own.lower()} "]
        films = np.flatnonzero((is_called | catalogue.series.has_any(series)) & self.is_shown)
        renown = self.recommender.traits.fame.renown[films]
        best_known = films[renown >= renown.max(initial=0) / 2]
        return [self._titled(best_known[catalogue.years[best_known].argmin()])] if len(films) else []

    def _titled(self, film: int, *, is_whole: bool = False) -> Titled:
        catalogue = self.recommender.catalogue
        return Titled(int(catalogue.ids[film]), int(catalogue.years[film]), self.fame_of(film), is_whole)

    def films_with(self, term: int) -> int:
        return self.texts.films_with(term)

    def is_one_persons(self, surname: str) -> bool:
        catalogue, renown = self.recommender.catalogue, self.recommender.traits.fame.renown
        films = np.flatnonzero((self.texts.having([term(Sort.SURNAME, surname)]) > 0) & catalogue.listed)
        films = films[np.argsort(-renown[films], kind="stable")[:MOST_FILMS_OF_A_SURNAME]]
        fame_by_name = Counter[str]()
        for people in (catalogue.directors, catalogue.cast):
            rows, columns = people.matrix[films].nonzero()
            for film, column in zip(films[rows].tolist(), columns.tolist(), strict=True):
                if anyascii(name := people.names[column]).lower().endswith(surname):
                    fame_by_name[name] += int(renown[film]) + 1
        return max(fame_by_name.values(), default=0) >= SURNAME_SHARE * (renown[films].sum() + len(films))


class Understanding:
    """What a request surely limits is strict, and has a chip. All the rest only moves films up or down."""

    def __init__(self, request: Request, library: Library) -> None:
        self.request, self.library = request, library
        self.catalogue = library.recommender.catalogue
        self.is_chat = request.chattiness >= 0.5
        self.like, self.leanings = self._values("film"), self._values("leaning")

    @classmethod
    def of(cls, text: str, library: Library) -> "Understanding":
        return cls(read_request(text, library), library)

    @classmethod
    def of_film(cls, film_id: int, library: Library, text: str = "") -> "Understanding":
        return cls(Request(text, [Piece("film", "", film_id, 0, len(text))], 0), library)

    def fit(self, filters: Filters) -> Fit:
        last_years = [own.year_to for own in (filters, self.filters) if own.year_to is not None]
        last_year = min(last_years, default=None)
        recommender, texts = self.library.recommender, self.library.texts
        fit = fit_of(recommender, texts, self.wish, last_year, self.allowed)
        has_limits = self.wish.is_only_words and any(map(self._is_strict, self.request.pieces))
        if has_limits and np.count_nonzero(fit.fits & self.library.is_shown) < USUAL_LENGTH:
            # Themes are no limits, so films that keep to the limits follow the few that have the themes.
            plain = self.wish._replace(themes=(), vector=None, shortlists={})
            return fit._replace(fits=fit_of(recommender, texts, plain, last_year, self.allowed).fits)
        return fit

    @cached_property
    def wish(self) -> Wish:
        moods = self._values("mood")
        return Wish(
            like=self.like,
            themes=self._values("theme", *self._unmatched_kinds)[:MOST_THEMES],
            shortlists=shortlists_for(self._sentence, self._vector, self._ruled_out),
            unwanted_shortlists=shortlists_for(self._ruled_out),
            genres=(*self._values("genre"), *(_genre_of(name) for name in moods if FEELINGS[name].genre)),
            origins=self._values("country", "language"),
            people=self._values("person", "manner"),
            needs=tuple(
                sum(own, ()) for kinds in _NEEDED if (own := self._values(*kinds)) and not self.is_chat
            ),
            without=self._ruled_out_terms(),
            dials=self._dials(),
            newness=("Newer" in self.leanings) - ("Older" in self.leanings),
            is_for_gems="Lesser known" in self.leanings,
            vector=self._vector,
            chattiness=self.request.chattiness,
        )

    @cached_property
    def filters(self) -> Filters:
        """The limits that any list can have. `allowed` has these and the rest."""
        named = positions(self.catalogue.ids, self.like)
        years, runtimes = list(self._values("years")), [most for _, most in self._values("runtime") if most]
        known = self.catalogue.years[named][self.catalogue.years[named] > 0]
        if len(known) and not years and not self.is_chat:
            years += [(int(known.max()) + 1, None)] * ("Newer" in self.leanings)
            years += [(None, int(known.min()) - 1)] * ("Older" in self.leanings)
        # Periods add up, as in "80s or 90s". Bounds narrow them, as in "after 1990 but before 2000".
        if periods := [span for span in years if None not in span]:
            years = [span for span in years if None in span] + [
                (min(periods)[0], max(own for _, own in periods))
            ]
        return Filters(
            year_from=max((first for first, _ in years if first), default=None),
            year_to=min((last for _, last in years if last), default=None),
            runtime_max=min(runtimes, default=None),
            age=min(self._values("age"), default=None),
            without_films=tuple(piece.value for piece in self.request.unwanted("film")),
            tones=tuple(STRICT_TONES[name] for name in self._shunned_moods if name in STRICT_TONES),
        )

    @cached_property
    def allowed(self) -> np.ndarray:
        """Which films keep to the limits."""
        catalogue = self.catalogue
        allowed = self.filters.allows(catalogue)
        for kind, values in (("years", catalogue.years), ("runtime", catalogue.runtimes)):
            if spans := [span for span in self._values(kind) if span[0]]:
                allowed &= np.any([_within(values, *span) for span in spans], axis=0)
            for piece in self.request.unwanted(kind):
                allowed &= (values > 0) & ~_within(values, *piece.value)
        if "Shorter" in self.leanings and not self.is_chat:  # It sets no figure, so an unknown length passes.
            lengths = catalogue.runtimes[catalogue.among(self.like) & (catalogue.runtimes != UNKNOWN)]
            allowed &= catalogue.runtimes <= (lengths.min() - SHORTER_BY if len(lengths) else SHORT_MINUTES)
        if genres := [self._of_genre(own) for own in self._values("genre") if not self.is_chat]:
            allowed &= np.any(genres, axis=0) if self._is_a_choice_of_genres else np.all(genres, axis=0)
        for pieces in self._unwanted_genres:
            allowed &= ~np.all([self.library.texts.having(own.value) > 0 for own in pieces], axis=0)
        for name in self._shunned_moods:
            for dial in (dial for dial, amount in FEELINGS[name].dials.items() if amount == 1):
                allowed &= catalogue.dials[:, DIALS.index(dial)] < HIGH_ON_A_DIAL
        return allowed

    @cached_property
    def notices(self) -> list[str]:
        """Why the answer may be poorer than it looks."""
        catalogue, filters, known = self.catalogue, self.filters, {}
        if "Shorter" in self.leanings or any(piece.kind == "runtime" for piece in self.request.pieces):
            known["length"] = catalogue.runtimes != UNKNOWN
        if filters.age is not None:
            known["age rating"] = catalogue.ages != UNKNOWN
        if filters.tones:
            known["tone"] = catalogue.dials_trust > 0
        for kind, names in (("country", catalogue.countries), ("language", catalogue.languages)):
            if self._values(kind) and not self.is_chat:
                known[kind] = names.matrix.sum(axis=1) > 0
        notices = [
            f"The {detail} of most films here is not known, so some that would fit may be missing."
            for detail, is_known in known.items()
            if 2 * is_known[catalogue.listed].sum() < catalogue.listed.sum()
        ]
        if self._is_foreign:
            notices.append("This does not look like English, and wishes are understood only in English.")
        return notices

    def chips(self) -> list[Chip]:
        films = cards.cards_by_id(piece.value for piece in self.request.pieces if piece.kind == "film")
        shown: dict[tuple[str, bool], Piece] = {}
        for piece in filter(self._is_strict, self.request.pieces):
            film = films.get(piece.value) if piece.kind == "film" else None
            label = film["title"] + (f" ({film['year']})" if film["year"] else "") if film else piece.label
            if label:
                shown[label, piece.is_unwanted] = piece
        return [
            Chip(kind=piece.kind, label=label, is_unwanted=is_unwanted, without=self.request.without(piece))
            for (label, is_unwanted), piece in shown.items()
        ]

    def _is_strict(self, piece: Piece) -> bool:
        if piece.kind == "leaning":
            is_a_limit = piece.value == "Shorter" or (piece.value in ("Newer", "Older") and bool(self.like))
            return is_a_limit and not (self.is_chat or piece.is_unwanted)
        if piece.is_unwanted:
            is_applied = piece.kind != "genre" or any(piece in own for own in self._unwanted_genres)
            return is_applied and not piece.is_slight
        if piece.kind in ("genre", "country", "language", "person"):
            return not self.is_chat
        return piece.kind in ("film", "years", "runtime", "age")

    @property
    def _unmatched_kinds(self) -> tuple[str, ...]:
        """A word that no film has is passed over, unless nothing else was asked for."""
        return () if any(piece.kind != "unknown" for piece in self.request.pieces) else ("unknown",)

    @property
    def _is_foreign(self) -> bool:
        """Titles and names are left out, as those may be in any language."""
        pieces = self.request.wanted("theme", "unknown")
        text = " ".join(piece.label for piece in pieces)
        letters = [letter for letter in text if letter.isalpha()]
        is_another_script = 2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > len(letters)
        signs = len(vocabulary.FOREIGN.intersection(words_in(text)))
        return is_another_script or signs > 1 or (signs == 1 and bool(self.request.wanted("unknown")))

    def _values(self, *kinds: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(piece.value for piece in self.request.wanted(*kinds)))

    def _of_genre(self, terms: Terms) -> np.ndarray:
        """By films' own genres. Only where no film has this one does a summary's word count."""
        genres = self.catalogue.genres
        is_of_it = genres.has_any([name for name in genres.names if term(Sort.GENRE, name) in terms])
        return is_of_it if is_of_it[self.catalogue.listed].any() else self.library.texts.having(terms) > 0

    @property
    def _is_a_choice_of_genres(self) -> bool:
        genres = self.request.wanted("genre")
        return len(self._values("genre")) > 2 or " or " in self.request.text[genres[0].end : genres[-1].start]

    @cached_property
    def _unwanted_genres(self) -> list[list[Piece]]:
        """Those of one name go together: "no rom-coms" leaves other comedies."""
        by_label = defaultdict[str, list[Piece]](list)
        for piece in self.request.unwanted("genre"):
            by_label[piece.label].append(piece)
        asked = self._values("genre")
        return [pieces for pieces in by_label.values() if any(own.value not in asked for own in pieces)]

    @cached_property
    def _shunned_moods(self) -> list[str]:
        """One whose genre is asked for, as in "horror that is not scary", is only turned down."""
        names = dict.fromkeys(piece.value for piece in self.request.unwanted("mood") if not piece.is_slight)
        return [name for name in names if _genre_of(name) not in self._values("genre")]

    def _ruled_out_terms(self) -> Terms:
        unwanted = [
            piece.value for piece in self.request.unwanted("theme", "country", "language", "person", "manner")
        ]
        unwanted += map(_genre_of, self._shunned_moods)
        asked = sum(self._values("theme"), ())
        return tuple(own for terms in unwanted for own in terms if own not in asked)

    def _dials(self) -> tuple[tuple[str, float], ...]:
        turns = defaultdict[str, float](float)
        for piece in self.request.pieces:
            for dial, amount in FEELINGS[piece.value].dials.items() if piece.kind == "mood" else ():
                turns[dial] += -amount if piece.is_unwanted else amount
        return tuple((dial, min(max(amount, -1), 1)) for dial, amount in turns.items() if amount)

    @cached_property
    def _sentence(self) -> str:
        """What is wanted, if that is more than limits. A model does not know titles, or heed "no"."""
        request = self.request
        if not request.wanted("theme", "unknown", "mood", "manner", "age", "country") and not self.is_chat:
            return ""
        if self.is_chat or self.like:  # Their other words would only blur it.
            return request.words_of(
                request.wanted("theme", "unknown", "mood", "genre", "manner", "age", "country")
            )
        return request.less([piece for piece in request.pieces if piece.is_unwanted or piece.kind == "film"])

    @cached_property
    def _ruled_out(self) -> str:
        return self.request.words_of(self.request.unwanted("theme", "unknown", "mood", "genre"))

    @cached_property
    def _vector(self) -> np.ndarray | None:
        if not self._sentence or not self.library.texts.has_vectors or not (model := vectors.model()):
            return None
        is_nonsense = all(own.kind == "unknown" and not model.knows(own.label) for own in self.request.pieces)
        return None if is_nonsense else model.vectors([self._sentence])[0]


def _within(values: np.ndarray, least: int, most: int | None) -> np.ndarray:
    return (values >= least) & (values <= (most or np.inf))
