"""Makes the shortlists' vectors, fits the weights of Ask and of similar films, and saves both."""

import json

import numpy as np

from benchmarks import asking
from benchmarks.report import table
from recommender.engine.lists.wishes import FORMS, WEIGHTS
from recommender.formats.film_notes.shortlists import bundled_shortlists
from recommender.services.asking import shortlists
from recommender.services.catalogue import vectors


def run() -> None:
    asking.load_site()
    save_vectors()
    save(asking.both_ways())


def save_vectors() -> None:
    model = vectors.model()
    assert model, "The site has just fetched it."
    texts = [shortlist.text for shortlist in bundled_shortlists()]
    np.save(shortlists.VECTORS, vectors.as_bytes(model.vectors(texts)))


def save(both: list[asking.Cases]) -> None:
    rows = asking.fitted(both).reshape(len(FORMS), -1).T.astype(float).round(2).tolist()
    weights = dict(zip(asking.FIRST_WEIGHTS, rows, strict=True))
    lines = (f"  {json.dumps(name)}: {own}" for name, own in weights.items())
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    table(["Part", *FORMS], ([name, *own] for name, own in weights.items()))
