"""Fits the weights of Ask and of similar films, and saves them."""

import json

from benchmarks import asking
from benchmarks.report import table
from recommender.engine.lists.wishes import WEIGHTS


def run() -> None:
    asking.load_site()
    save(asking.both_ways())


def save(both: list[asking.Cases]) -> None:
    pairs = asking.fitted(both).reshape(2, -1).T.astype(float).round(2).tolist()
    weights = dict(zip(asking.FIRST_WEIGHTS, pairs, strict=True))
    lines = (f"  {json.dumps(name)}: {own}" for name, own in weights.items())
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    table(["Part", "For a bare wish", "For a chat"], ([name, *own] for name, own in weights.items()))
