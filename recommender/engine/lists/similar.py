"""How every film, or each of a client's items, is like some given ones."""

import numpy as np

from recommender.engine.linalg.sparse import divide
from recommender.engine.lists.dials import Turns, near_in_tone
from recommender.engine.methods.best_match.signals.co_ratings import CoRatings
from recommender.engine.ratings import Profile
from recommender.engine.recommender import Recommender
from recommender.engine.texts import Texts
from recommender.engine.traits import Traits

# Dividing by fame keeps out the blockbusters that everyone has seen, whatever else they like.
FAME_POWER, FAME_DAMPING = 0.35, 8
YEARS_APART = 12
UNALIKE = 0.2
# Genres count so many times more for a film of which nothing is written. So do years, if it is also unrated.
WITHOUT_WORDS = 4
# To share a country with half of what people watch says nothing.
COMMONPLACE = 0.5
# Without this, the best sellers would be like everything. With all of it, only oddities would.
POPULARITY_TAKEN_OUT = 0.5


def also_chosen(recommender: Recommender, film_id: int) -> np.ndarray:
    """For a client's items, whose own trial knows what counts: the scores of someone who chose only this."""
    return (
        recommender.scores(Profile.of({film_id: 5})) - POPULARITY_TAKEN_OUT * recommender.for_anyone.scores()
    )


def shared_with(recommender: Recommender, texts: Texts, named: np.ndarray) -> dict[str, np.ndarray]:
    """What indexes can tell of every film. Each part runs up to about 1, and `wishes.py` weighs them."""
    traits, film_ids = recommender.traits, recommender.catalogue.ids[named].tolist()
    match = recommender.match(Profile.of(dict.fromkeys(film_ids, 5)))
    linked = match.person.learned.per_film(match.knowledge.signal(CoRatings).raw(match.person)[0].clip(0))
    reached = np.flatnonzero(linked > 0)
    linked[reached] /= (recommender.rating_counts[reached] + np.float32(FAME_DAMPING)) ** FAME_POWER
    themes, genres, shortlists, is_kin = texts.shared(named)
    genres = genres if genres.any() else _overlap(traits, named, "genres")
    # Any two hits of one year have the same raters. It says more of two films of a kind.
    trust = traits.trust[named].mean() * (UNALIKE + genres if genres.any() else 1)
    return {
        "co_ratings": trust * np.sqrt(linked / (linked.max() or 1)),
        "shared_themes": np.sqrt(themes) * np.float32(len(named) ** 0.25),
        "shared_shortlists": shortlists * np.float32(len(named) ** 0.5),
        "shared_tags": np.sqrt(_overlap(traits, named, "tags")),
        "shared_genres": genres**2 * (1 + WITHOUT_WORDS * _wordless(texts, named)),
        **{kind: np.sqrt(_shared(traits, named, kind)) for kind in ("directors", "cast", "countries")},
        "series": np.maximum(_shared(traits, named, "series"), is_kin),
    }


def nearness_to(
    recommender: Recommender, texts: Texts, examples: np.ndarray, films: np.ndarray, turns: Turns = ()
) -> dict[str, np.ndarray]:
    """What has to be worked out film by film, and so is only for these `films`."""
    traits, years = recommender.traits, recommender.traits.years
    unknown = _wordless(texts, examples) * (1 - traits.trust[examples].mean())
    apart = np.abs(years.steps[:, None] - recommender.catalogue.years[examples]) / YEARS_APART
    parts = {
        "tone": near_in_tone(traits, films, examples, turns),
        "years": np.append(np.exp(-apart).mean(axis=1), 0)[years.places[films]]
        * (1 + WITHOUT_WORDS * unknown),
    }
    if (vector := texts.mean_vector(examples)) is not None:
        parts["meaning"] = texts.nearness(vector, films)
    return parts


def _overlap(traits: Traits, examples: np.ndarray, kind: str) -> np.ndarray:
    """How much of the examples' traits of this kind each film has, by rarity. The very same come to 1."""
    having, amounts = _traits_of(traits, examples, kind)
    weights = amounts * -np.log(traits.usual[having])
    return divide(weights, weights @ amounts).astype(np.float32) @ traits.by_trait[having]


def _wordless(texts: Texts, examples: np.ndarray) -> np.float32:
    return np.float32(1 - texts.fullness[examples].mean())


def _shared(traits: Traits, examples: np.ndarray, kind: str) -> np.ndarray:
    having, amounts = _traits_of(traits, examples, kind)
    is_telling = traits.usual[having] < COMMONPLACE
    weights = amounts * (1 - traits.usual[having]) ** 2
    return weights[is_telling].astype(np.float32) @ traits.by_trait[having[is_telling]]


def _traits_of(traits: Traits, films: np.ndarray, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Those of this kind, and the mean of the films' cells for each."""
    cells = traits.cells_of(films, kind)
    having, places = np.unique(traits.by_film.indices[cells], return_inverse=True)
    return having, np.bincount(places, traits.by_film.data[cells]) / len(films)
