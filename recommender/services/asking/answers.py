"""The answer to what someone typed: the titles and people that it names, and the films that fit it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists.filters import NO_FILTERS, USUAL_LENGTH, Filters
from recommender.engine.lists.wishes import Fit
from recommender.engine.methods import DEFAULT
from recommender.engine.ratings import Profile
from recommender.engine.reasons import Reason
from recommender.engine.recommender import described
from recommender.formats.asking.terms import words_in
from recommender.formats.searching import WHOLE_NAME_BY_KIND, Kind
from recommender.models import Film, User
from recommender.services.asking.reasons import reasons_for
from recommender.services.asking.seen import seen_matches
from recommender.services.asking.understanding import Chip, Library, Understanding
from recommender.services.browsing import search
from recommender.services.recommending import cards, lists, live_model
from recommender.services.recommending.cards import Recommendation
from recommender.services.recommending.profiles import profile_of

# With this fame, from 0 to 1, a title means its film, whatever else its words may mean.
FAMOUS = 0.85
# With less than this, a title does not even come first if its words are a wish.
OBSCURE = 0.5
FEWEST_FOR_A_THEME = 4


class AnswerCard(TypedDict):
    model_version: int | None
    understood: list[Chip]
    notices: list[str]
    seen: list[cards.FilmCard]
    results: list[Recommendation]


@dataclass
class Question:
    """What a member or a visitor typed into the one box."""

    text: str
    library: Library

    @classmethod
    def by(cls, viewer: User | None, text: str) -> "Question":
        return cls(text, Library.current(viewer.age_limit if viewer else None))

    @cached_property
    def _matches(self) -> tuple[np.ndarray, np.ndarray]:
        """The listed films whose titles or people fit, best first, and which of those are exact titles."""
        if len(self.text) > search.LONGEST_SEARCH:
            return np.empty(0, np.int64), np.empty(0, bool)
        ids, scores = search.ranked(self.text)
        films = positions(self.library.recommender.catalogue.ids, ids)
        is_shown = np.append(self.library.is_shown, False)[films]
        return films[is_shown], scores[is_shown] >= WHOLE_NAME_BY_KIND[Kind.TITLE]

    @cached_property
    def _as_a_wish(self) -> Understanding:
        return Understanding.of(self.text, self.library)

    @cached_property
    def is_wish(self) -> bool:
        """Otherwise it is taken for a title or a name, or for part of one."""
        (films, is_exact), pieces = self._matches, self._as_a_wish.request.pieces
        kinds = {piece.kind for piece in pieces}
        themes = [max(map(self.library.films_with, own.value)) for own in pieces if own.kind == "theme"]
        is_known = [count >= FEWEST_FOR_A_THEME for count in themes]
        if not len(films):
            is_written_as_a_title = kinds <= {"theme", "unknown"} and len(pieces) > 1 and self.text.istitle()
            return bool(kinds - {"unknown"}) and not is_written_as_a_title
        if "film" in kinds and not is_exact.any():
            return True
        fame = self.library.fame_of(films[0])
        is_one_idea = len(pieces) == 1 and all(is_known) and not kinds & {"person", "unknown"}
        if is_one_idea and pieces[0].end - pieces[0].span[0] < len(self.text):
            # Idle words may be part of a title, as in "Before Sunrise" and "Star Wars".
            key = "".join(words_in(self.text))
            return all(film.fame < OBSCURE for film in self.library.films_titled([key]).get(key, []))
        if is_one_idea:
            is_a_set_phrase = len(self.text.split()) == 1 or kinds != {"theme"} or len(pieces[0].value) > 1
            return fame < FAMOUS or (is_a_set_phrase and not is_exact.any())
        is_plain_wish = len(pieces) > 1 and all(is_known) and "unknown" not in kinds
        return is_plain_wish and fame < (OBSCURE if is_exact.any() else FAMOUS)

    @cached_property
    def leading_ids(self) -> list[int]:
        """The films that come first, because they are what was typed."""
        films, is_exact = self._matches
        if self.is_wish:
            films = np.array([film for film in films[is_exact] if self.library.fame_of(film) >= OBSCURE], int)
        return self.library.recommender.catalogue.ids[films].tolist()

    @cached_property
    def exact_ids(self) -> list[int]:
        """The films with just that title, however obscure."""
        films, is_exact = self._matches
        return self.library.recommender.catalogue.ids[films[is_exact]].tolist()

    @cached_property
    def understanding(self) -> Understanding:
        """A title asks for more like its film."""
        films, is_exact = self._matches
        if not self.is_wish and len(films) and (is_exact[0] or not self._as_a_wish.request.wanted("person")):
            return Understanding.of_film(self.leading_ids[0], self.library, self.text)
        return self._as_a_wish


def answer(
    user: User, text: str, n: int, *, algorithm: str | None = None, filters: Filters = NO_FILTERS
) -> AnswerCard:
    """One list, which begins with any titles that were typed."""
    question = Question.by(user, text)
    fit = question.understanding.fit(filters)
    results = picks_for(
        question.understanding, user, n, filters, question.leading_ids, algorithm or user.algorithm, fit
    )
    return {
        "model_version": live_model.current().version,
        "understood": question.understanding.chips(),
        "notices": question.understanding.notices,
        "seen": cards.cards_in_order(seen_matches(question.understanding, fit, user, filters)),
        "results": results,
    }


def picks_for(
    asked: Understanding,
    user: User | None,
    n: int = USUAL_LENGTH,
    filters: Filters = NO_FILTERS,
    leading_ids: list[int] | None = None,
    algorithm: str = DEFAULT,
    fit: Fit | None = None,
    *,
    by_taste: bool = True,
) -> list[Recommendation]:
    """The request chooses the films, and a member's taste orders them. `algorithm` predicts their stars."""
    recommender, served = asked.library.recommender, live_model.current()
    match = lists.scoring_of(user, served) if user else recommender.match(Profile.of({}))
    fit, eligible = fit or asked.fit(filters), recommender.eligible(match.profile, filters)
    leading = np.array(leading_ids or [], np.int64)
    leading = leading[eligible[positions(recommender.catalogue.ids, leading)]][:n]
    is_best = fit.best(eligible & ~recommender.catalogue.among(leading))
    scores = fit.for_taste(match, recommender.for_anyone, is_best) if user and by_taste else fit.scores
    film_ids = np.append(leading, recommender.best(scores, is_best, n - len(leading), filters.gems))
    scoring = lists.scoring_of(user, served, algorithm) if user else match
    picks = described(scoring, film_ids, scores[positions(recommender.catalogue.ids, film_ids)])
    reasons = reasons_for(asked, fit, film_ids.tolist(), [pick.reason for pick in picks])
    reasons[: len(leading)] = [Reason("title")] * len(leading)
    picks = [pick._replace(reason=reason) for pick, reason in zip(picks, reasons, strict=True)]
    return cards.recommendations_from(picks, None)


def similar_to(
    film: Film,
    viewer: User | None,
    n: int = USUAL_LENGTH,
    filters: Filters = NO_FILTERS,
    *,
    unseen: bool = False,
) -> dict[int, cards.ReasonCard | None]:
    """Ids in order, with reasons. They are the same for all of an age, unless kept to the `unseen`."""
    library = Library.current(viewer.age_limit if viewer else None)
    recommender = library.recommender
    if film.pk not in recommender.catalogue.ids:
        return {}
    profile = replace(Profile.of({}), limits=Filters(age=library.age_limit))
    if viewer and (unseen or filters.in_library):
        own = profile_of(viewer)
        profile = own if unseen else replace(profile, library=own.library)
    asked = Understanding.of_film(film.pk, library)
    fit = asked.fit(filters)
    film_ids = recommender.best(
        fit.scores, fit.fits & recommender.eligible(profile, filters), n, filters.gems
    )
    reasons = reasons_for(asked, fit, film_ids.tolist(), [None] * len(film_ids))
    return dict(zip(film_ids.tolist(), cards.reason_cards(reasons), strict=True))
