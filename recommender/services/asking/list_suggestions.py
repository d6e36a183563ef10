"""Films that would belong on a member's list: the answer to a wish that is made of its films and its name."""

import re

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists.filters import USUAL_LENGTH, Filters
from recommender.formats.asking.pieces import Piece, Request
from recommender.formats.asking.requests import read_request
from recommender.models import FilmList, User
from recommender.services.asking.answers import picks_for
from recommender.services.asking.understanding import Library, Understanding
from recommender.services.film_lists.entries import all_film_ids_on
from recommender.services.recommending import cards, lists
from recommender.services.recommending.cards import Recommendation
from recommender.services.recommending.live_model import LiveModel

MOST_EXAMPLES = 8
# Part of a list's name counts if it is true of this share of its films. Few texts name every theme.
TRUE_OF_MOST, TRUE_OF_A_THEME = 0.8, 0.3
_MADE_OF_TERMS = ("theme", "genre", "country", "language", "person", "manner")
_ABOUT_THE_LIST = re.compile(r"(?i)\b(?:top \d+|(?:watch|short)?lists?|ranked)\b")


def suggestions(user: User, film_list: FilmList, n: int = USUAL_LENGTH) -> list[Recommendation]:
    """None is on the list. There are none if it has no films and its name asks for nothing."""
    film_ids = tuple(all_film_ids_on(film_list))

    def work_out(served: LiveModel) -> list[Recommendation]:
        asked = _wish_of(film_list.name, film_ids, Library.current(user.age_limit))
        if not asked.request.pieces:
            return []
        others = Filters(without_films=film_ids)
        return picks_for(asked, user, n, others, algorithm=user.algorithm, by_taste=False)

    asked = (film_list.name, film_ids, n, user.algorithm)
    return lists.cached_for(user, "list-suggestions", asked, work_out, cards.film_ids_in)[1]


def _wish_of(name: str, film_ids: tuple[int, ...], library: Library) -> Understanding:
    ids = library.recommender.catalogue.ids
    films = positions(ids, film_ids)
    films = films[np.append(library.is_shown, False)[films]]
    name = _ABOUT_THE_LIST.sub("", name)
    request = read_request(name, library)
    if not len(films):
        pieces = [piece for piece in request.pieces if piece.kind != "unknown"]
        return Understanding(request._replace(pieces=pieces), library)
    words = [piece for piece in request.pieces if _is_true_of(films, piece, name, library)]
    examples = [Piece("film", "", film_id, 0, 0) for film_id in ids[_examples(films, library)].tolist()]
    return Understanding(Request(name, [*words, *examples], 0), library)


def _is_true_of(films: np.ndarray, piece: Piece, name: str, library: Library) -> bool:
    """A name may be no description at all: the films on "Watched in 2024" are not of that year."""
    if piece.kind in ("years", "runtime"):
        return bool(Understanding(Request(name, [piece], 0), library).allowed[films].mean() >= TRUE_OF_MOST)
    if piece.kind not in _MADE_OF_TERMS or piece.is_unwanted:
        return False
    share = np.mean(library.texts.having(piece.value)[films] > 0)
    return bool(share >= (TRUE_OF_A_THEME if piece.kind == "theme" else TRUE_OF_MOST))


def _examples(films: np.ndarray, library: Library) -> np.ndarray:
    """From all along the list, and from each stretch the best known, since most is known of those."""
    renown = library.recommender.traits.fame.renown
    stretches = np.array_split(films, min(len(films), MOST_EXAMPLES))
    return np.array([stretch[renown[stretch].argmax()] for stretch in stretches])
