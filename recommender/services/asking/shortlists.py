"""Which of the bundled shortlists a wish is asking for, by its words and by its meaning."""

import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from recommender.engine.texts import Vectors, rarity
from recommender.formats.asking.terms import Sort, stems_of, term
from recommender.formats.asking.vocabulary import IDLE
from recommender.formats.film_notes.shortlists import bundled_shortlists

# The sentence model's vector for each shortlist. `make bench PARTS=ask_weights` writes it.
VECTORS = Path(__file__).with_name("shortlist_vectors.npy")
MOST_MATCHED = 20
# A word that so many of a shortlist's wordings have is half its own.
HALF_ITS_OWN = 1.5
# Such as "something", which is rare in the wordings but says little.
FOR_AN_IDLE_WORD = 0.15
WORDS_BESIDE_MEANING = 0.7
# A shortlist that is this much less close than another counts 1/e as much.
FALL_OFF = 0.07
# The closest shortlist counts for nothing at the first of these, and in full at the second.
FAR, NEAR = 0.15, 0.65
# How much a shortlist loses for having words that the wish rules out.
AGAINST = 0.3

_IDLE = frozenset(stems_of(" ".join(IDLE)))
_DENIAL = re.compile(r"(?i)\b(?:no|not|non|never|nothing|without)\b|n't\b")


def shortlists_for(sentence: str, vector: np.ndarray | None = None, ruled_out: str = "") -> dict[int, float]:
    """The closest ones' terms, with weights that add up to at most 1."""
    unwanted = _stems(ruled_out)
    stems = _stems(sentence) | {f"no {stem}" for stem in unwanted}
    closeness = _share_of(stems)
    if vector is not None:
        cosines = _vectors().cosines(vector.astype(np.float32), np.arange(len(closeness)))
        closeness = (cosines + WORDS_BESIDE_MEANING * closeness) / (2 * WORDS_BESIDE_MEANING)
    closeness -= AGAINST * _share_of(unwanted)
    closest = np.argsort(-closeness, kind="stable")[:MOST_MATCHED]
    closest = closest[closeness[closest] > FAR]
    if not len(closest):
        return {}
    odds = np.exp(closeness[closest] / FALL_OFF)
    weights = odds / odds.sum() * np.interp(closeness[closest[0]], (FAR, NEAR), (0, 1))
    terms = list(names_by_term())
    return {terms[place]: weight for place, weight in zip(closest, weights.tolist(), strict=True)}


@cache
def names_by_term() -> dict[int, str]:
    return {term(Sort.SHORTLIST, shortlist.name): shortlist.name for shortlist in bundled_shortlists()}


def _stems(text: str) -> set[str]:
    return set(stems_of(text)) - {"film", "movi", "about"}


def _share_of(stems: set[str]) -> np.ndarray:
    """Rare words count for more."""
    shares, total = np.zeros(len(bundled_shortlists())), 0.0
    for stem in stems & _index().keys():
        places, counts = _index()[stem]
        weight = float(rarity(len(places), len(shares))) ** 2 * (FOR_AN_IDLE_WORD if stem in _IDLE else 1)
        shares[places] += weight * counts / (counts + HALF_ITS_OWN)
        total += weight
    return shares / (total or 1)


@cache
def _index() -> dict[str, np.ndarray]:
    """For each stem, the shortlists that have it, and in how many wordings. A name counts as two.

    The words after a "without" are kept apart, so that a wish finds them only by ruling them out.
    """
    counts = defaultdict[str, Counter[int]](Counter)
    for place, shortlist in enumerate(bundled_shortlists()):
        for wording in (shortlist.name, shortlist.name, *shortlist.wordings):
            said, _, denied = _DENIAL.sub("|", wording, 1).partition("|")
            for stem in _stems(said) | {f"no {stem}" for stem in _stems(denied)}:
                counts[stem][place] += 1
    return {stem: np.array([*own.items()], np.int16).T for stem, own in counts.items()}


@cache
def _vectors() -> Vectors:
    rows = np.load(VECTORS)
    return Vectors.of(range(len(rows)), rows.tobytes())
