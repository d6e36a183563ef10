"""Ask and similar films, on ml-latest-small with details and ML-10M's tags.

Every figure comes from weights that were fitted without its own requests or films.
"""

import csv
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.core.management import call_command
from scipy.stats import rankdata

from benchmarks import movielens
from benchmarks.report import at_least, table
from recommender.engine.lists.filters import NO_FILTERS, Filters
from recommender.engine.lists.ranking import top_n
from recommender.engine.lists.wishes import FORMS, weighed
from recommender.engine.methods.best_match.blend import Choice, fitted_weights
from recommender.engine.ratings import Profile
from recommender.engine.texts import Vectors
from recommender.models import Film
from recommender.services.asking.understanding import Library, Understanding

TUNING_WISHES = Path(__file__).with_name("tuning_wishes.jsonl")
FOLDS, CANDIDATES, LONG_LIST = 5, 300, 100
STYLE = "{:.3f}"
WHEN_ASKED = Filters(year_to=2018)
# Where fitting starts, for each of `FORMS`. It is drawn back to these, and not to what is stored.
FIRST_WEIGHTS: dict[str, list[float]] = {
    "fame": [1, 3, 2, 2, 3],
    "acclaim": [1, 0.5, 0.7, 0.7, 0],
    "merit": [2, 0, 0, 0, 0],
    "just_out": [0, 0, 0, 0, 0.5],
    "recent": [0, 0, 0, 0, 0],
    "recent_hit": [0, 0, 0, 0, 0],
    "modern": [0, 0.5, 0, 0, 0.5],
    "era": [3, 1.5, 3, 3, 1.5],
    "obscurity": [4, 2, 4, 4, 2],
    "described": [0, 0, 0, 0, 0],
    "meaning": [10, 8, 8, 8, 4],
    "themes": [3, 4, 3, 3, 2],
    "shortlists": [4, 2, 2, 2, 1],
    "every_theme": [4, 0, 0, 2, 0],
    "unwanted_shortlists": [2, 1, 2, 2, 1],
    "story": [1, 0, 0, 0, 0],
    "genres": [3, 2, 3, 3, 2],
    "origins": [2, 1, 2, 2, 1],
    "people": [4, 3, 4, 4, 3],
    "dials": [3, 2, 0, 6, 2],
    "co_ratings": [0, 0, 0.7, 0.7, 1],
    "shared_meaning": [0, 0, 5, 5, 3],
    "shared_themes": [0, 0, 4, 4, 2],
    "shared_shortlists": [0, 0, 5, 5, 3],
    "shared_tags": [0, 0, 2, 2, 1],
    "shared_tone": [0, 0, 2, 2, 1],
    "shared_genres": [0, 0, 1.5, 1.5, 2],
    "shared_years": [0, 0, 0.7, 0.3, 1],
    "series": [0, 0, 2, 2, 1.5],
    "further_sequels": [0, 0, 3, 7, 0],
    "directors": [0, 0, 2, 1.5, 1],
    "cast": [0, 0, 0.5, 0.5, 1],
    "countries": [0, 0, 1, 1, 0.5],
}
# What the examples must not teach, for each form, and how hard it is held to its start.
HELD = {
    # The tuning wishes and the shortlists have one author, but many real wishes will have no shortlist.
    "A bare wish": dict.fromkeys(["fame", "merit", "themes", "every_theme"], 100),
    # The pairs were drawn from near one another in year, and seldom share a series or people.
    "Like a film": dict.fromkeys(["shared_years", "series", "further_sequels", "directors", "cast"], 300)
    | dict.fromkeys(["shared_tone", "shared_genres", "shared_shortlists", "acclaim", "fame"], 20),
    # A difference was asked for, however alike the answers are without it.
    "Like a film, but": dict.fromkeys(["dials", "further_sequels", "recent", "modern"], 20),
}
# No answer is later than 2022, which is nothing against a new film.
HELD = {form: own | {"just_out": 1000} for form, own in HELD.items()}
PULLS = np.array([HELD.get(form, {}).get(name, 1.0) for form in FORMS for name in FIRST_WEIGHTS])
# Only a film's age may count either way.
FLOORS = np.array([-np.inf if name in ("just_out", "recent", "modern") else 0 for name in FIRST_WEIGHTS])


class Case(NamedTuple):
    """`parts` are those of the best `films` by the first weights, once for each form of wish."""

    films: np.ndarray
    parts: np.ndarray
    fits: np.ndarray
    answers: np.ndarray
    kind: str = ""

    def ranked(self, weights: np.ndarray) -> np.ndarray:
        scores = self.parts @ weights
        return self.films[top_n(scores, self.fits, LONG_LIST, scores)]

    def recall(self, weights: np.ndarray) -> float:
        return np.isin(self.ranked(weights)[:10], self.answers).sum() / len(self.answers)

    def precision(self, weights: np.ndarray) -> float:
        """The share of the first five that are answers, or of the answers if there are fewer."""
        return np.isin(self.ranked(weights)[:5], self.answers).sum() / max(min(5, len(self.answers)), 1)

    def choice(self) -> Choice:
        is_answer = np.isin(self.films[:CANDIDATES], self.answers)
        return Choice(self.parts[:CANDIDATES], is_answer * np.float32(1 / len(self.answers)))


class Cases(NamedTuple):
    """`others` are the films that each pair's first was compared with, and whether they were found alike."""

    chats: list[Case]
    tuning: list[Case]
    pairs: list[Case]
    others: list[dict[int, bool]]
    wishes: list[Case]

    def for_fitting(self, fold: int | None = None) -> list[Choice]:
        """The wishes that are reported on are never among them."""
        sets = self.chats, self.pairs, self.tuning
        kept = (own for cases in sets for n, own in enumerate(cases) if n % FOLDS != fold)
        return [case.choice() for case in kept if len(case.answers)]


def run() -> None:
    load_site()
    report(both_ways())


def load_site() -> None:
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(movielens.FOLDER / movielens.SMALL, Path(scratch, movielens.SMALL))
        folder.chmod(0o700)
        own, more = (file.read_text() for file in (folder / "tags.csv", movielens.FOLDER / "ml-10m-tags.csv"))
        (folder / "tags.csv").unlink()
        (folder / "tags.csv").write_text(own + more.partition("\n")[2])
        call_command("import_movielens", folder)
    call_command("import_details", movielens.DETAILS)
    call_command("rebuild")
    call_command("embed_films")


def both_ways() -> list[Cases]:
    """With the sentence model, and without."""
    library = Library.current(None)
    layers = [layer._replace(vectors=Vectors.of()) for layer in library.texts.layers]
    return [_cases(own) for own in (library, replace(library, texts=replace(library.texts, layers=layers)))]


def fitted(both: list[Cases], fold: int | None = None) -> np.ndarray:
    start = np.array([*FIRST_WEIGHTS.values()], np.float32).T.ravel()
    choices = [choice for cases in both for choice in cases.for_fitting(fold)]
    return fitted_weights(choices, start, PULLS, np.tile(FLOORS, len(FORMS)))


def report(both: list[Cases]) -> None:
    by_fold = [fitted(both, fold) for fold in range(FOLDS)]
    recalls = [np.mean([case.recall(by_fold[n % FOLDS]) for n, case in enumerate(own.chats)]) for own in both]
    aucs = [_auc(own, by_fold) for own in both]
    tuning = [
        np.mean([case.precision(by_fold[n % FOLDS]) for n, case in enumerate(own.tuning)]) for own in both
    ]
    whole = fitted(both)
    shares = [[case.precision(whole) for case in own.wishes] for own in both]
    kinds = np.array([case.kind for case in both[0].wishes])
    by_kind = {kind: np.mean(shares, axis=1, where=kinds == kind) for kind in dict.fromkeys(kinds)}
    means, worst = np.mean(shares, axis=1), np.min([*by_kind.values()], axis=0)
    rows = [
        [
            "Wishes: the first five",
            at_least(means[0], 0.5, STYLE),
            at_least(means[1], 0.42, STYLE),
        ],
        ["Their worst kind", at_least(worst[0], 0.3, STYLE), STYLE.format(worst[1])],
        *([f"Of the kind {kind}", *map(STYLE.format, own)] for kind, own in by_kind.items()),
        [
            "Chats: recall@10",
            at_least(float(recalls[0]), 0.17, STYLE),
            at_least(float(recalls[1]), 0.13, STYLE),
        ],
        ["Alike pairs: AUC", at_least(aucs[0], 0.7, STYLE), STYLE.format(aucs[1])],
        ["The tuning wishes: the first five", *map(STYLE.format, tuning)],
    ]
    table(["Ask", "With the sentence model", "Without"], rows)


def _auc(cases: Cases, by_fold: list[np.ndarray]) -> float:
    places, is_alike = list[int](), list[bool]()
    for number, (case, others) in enumerate(zip(cases.pairs, cases.others, strict=True)):
        place_of = {film: place for place, film in enumerate(case.ranked(by_fold[number % FOLDS]).tolist())}
        places += [place_of.get(other, LONG_LIST) for other in others]
        is_alike += others.values()
    ranks, alike = rankdata(np.negative(places)), sum(is_alike)
    return float((ranks[is_alike].sum() - alike * (alike + 1) / 2) / alike / (len(places) - alike))


def _cases(library: Library) -> Cases:
    by_imdb_id = dict(Film.objects.exclude(imdb_id="").values_list("imdb_id", "pk"))
    chats = []
    for chat in map(json.loads, (movielens.FOLDER / "film-requests.jsonl").read_text().splitlines()):
        answers = [by_imdb_id.get(name, 0) for name in chat["answers"]]
        chats.append(_case(Understanding.of(chat["request"], library), answers, WHEN_ASKED))
    others: dict[int, dict[int, bool]] = {}
    for row in csv.DictReader((movielens.FOLDER / "alike-pairs.csv").read_text().splitlines()):
        others.setdefault(by_imdb_id[row["film"]], {})[by_imdb_id[row["other"]]] = row["alike"] == "1"
    pairs = [
        _case(Understanding.of_film(film, library), [other for other in own if own[other]])
        for film, own in others.items()
    ]

    def wishes_in(file: Path) -> Iterator[Case]:
        for wish in map(json.loads, file.read_text().splitlines()):
            answers = [by_imdb_id[name] for name in wish["accept"] if name in by_imdb_id]
            yield _case(Understanding.of(wish["wish"], library), answers)._replace(kind=wish["kind"])

    tuning, wishes = (list(wishes_in(file)) for file in (TUNING_WISHES, movielens.FOLDER / "wishes.jsonl"))
    return Cases(chats, tuning, pairs, list(others.values()), wishes)


def _case(asked: Understanding, answers: Sequence[int], filters: Filters = NO_FILTERS) -> Case:
    recommender = asked.library.recommender
    fit, eligible = asked.fit(filters), recommender.eligible(Profile.of({}), filters)
    scores = weighed(fit.parts, FIRST_WEIGHTS, asked.wish) - 20 * ~fit.fits
    best = top_n(scores, eligible & ~recommender.catalogue.among(asked.like), 2 * CANDIDATES, scores)
    absent = np.zeros_like(scores)
    parts = np.array([fit.parts.get(name, absent)[best] for name in FIRST_WEIGHTS], np.float32).T
    by_form = np.hstack([parts * np.float32(share) for share in asked.wish.blend])
    return Case(recommender.catalogue.ids[best], by_form, fit.fits[best], np.array(answers))
