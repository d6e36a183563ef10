"""x · B: what other people's ratings say, through the learned similarity matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.catalogue import positions
from recommender.engine.linalg.sparse import divide
from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.methods.best_match.similarity import fit_similarity
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Ratings
from recommender.engine.scoring import Terms

# Co-ratings are measured against the mean of this many of the person's best.
BEST_FEW = 100
# The share of a person's attention that goes to all their films evenly, and not to the later ones.
REACH, EVEN_SHARE = 20, 0.5


@dataclass(frozen=True)
class CoRatings(Signal):
    """`strongest` is the largest weight in each row of B."""

    PARTS = dict.fromkeys(["co_ratings", "known_co_ratings"], "People who rated your films")

    similarity: csr_array
    strongest: np.ndarray

    @classmethod
    def learn(cls, ratings: Ratings, options: Options) -> Self:
        similarity = fit_similarity(ratings, options)
        return cls(
            similarity, similarity.max(axis=1).toarray() if similarity.nnz else np.zeros(similarity.shape[0])
        )

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        """On one scale for everyone, with the largest squeezed so that they do not drown the rest."""
        raw = self.raw(person)
        best = np.partition(raw, -BEST_FEW)[-BEST_FEW:] if len(raw) > BEST_FEW else raw
        raw *= 2 / (np.abs(best).mean() if best.any() else 1)
        # They say more of someone whose films the raters know well.
        weight = weights @ np.array([1, person.known_share], np.float32)
        return person.learned.per_film(np.multiply.outer(weight, np.arcsinh(raw)))

    def raw(self, person: Person) -> np.ndarray:
        return self._inputs(person) @ person.rows_of(self.similarity)

    def closeness(self, person: Person, terms: Terms) -> np.ndarray:
        """The terms' weights, each as a share of the strongest that leads from the person's film."""
        return divide(terms.weights, np.append(self.strongest.clip(0), 0)[person.columns, None])

    def terms(self, person: Person, film_ids: np.ndarray) -> Terms:
        films = positions(person.learned.film_ids, film_ids)
        weights = person.rows_of(self.similarity)[:, films[films >= 0]].toarray()
        return Terms.plain(self._inputs(person), weights).widened(person.is_learned, films >= 0)

    def _inputs(self, person: Person) -> np.ndarray:
        return (person.preferences * person.recency(REACH, EVEN_SHARE))[person.is_learned]
