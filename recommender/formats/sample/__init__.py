"""The bundled sample: real films with simulated raters, so that a first run needs no download.

In `films.csv`, `tastes` (the audiences for a film, the main one first) and `fame` (1 to 5) are
model-labelled. They only steer the simulation.
"""

import csv
from collections.abc import Iterator
from importlib.resources import files

from recommender.formats.records import DataSet, FilmRecord, RatingBlock
from recommender.formats.sample.raters import Appeal, simulate_ratings


def read_sample() -> DataSet:
    rows = list(csv.DictReader((files(__name__) / "films.csv").read_text(encoding="utf-8").splitlines()))

    def read_ratings() -> Iterator[RatingBlock]:
        yield simulate_ratings([Appeal(_split(row["tastes"]), int(row["fame"])) for row in rows])

    return DataSet("sample", [_film(row) for row in rows], read_ratings)


def _film(row: dict[str, str]) -> FilmRecord:
    return FilmRecord(
        # Not the row's number, which would change when a film is added.
        outside_id=f"{row['title']} ({row['year']})",
        title=row["title"],
        year=int(row["year"]),
        other_titles=_split(row["other_titles"]),
        genres=_split(row["genres"]),
    )


def _split(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()
