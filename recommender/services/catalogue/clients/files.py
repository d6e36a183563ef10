from datetime import UTC, datetime
from pathlib import Path

from recommender.formats.datasets.client_files import open_client_set
from recommender.formats.records import FACTS
from recommender.formats.scales import Scale
from recommender.models import Dataset
from recommender.services.catalogue import datasets
from recommender.services.catalogue.clients.items import put_films
from recommender.services.catalogue.clients.raters import ClientRating, save_ratings
from recommender.services.catalogue.clients.sets import client_dataset
from recommender.services.catalogue.datasets.scratch import Progress
from recommender.services.operations.turns import Turns, batches

ROWS_A_TURN = 2000


def import_client_files(
    name: str, films: Path, ratings: Path | None, scale: Scale | None, progress: Progress
) -> str:
    """Load a new set, or add to one without removing anything. A bad row loads nothing. Returns a summary."""
    dataset = client_dataset(name)
    if dataset is None:
        data = open_client_set(name, films, ratings, scale)
        return str(
            datasets.load_dataset(data, kind=Dataset.Kind.CLIENT, listings=data.listings, progress=progress)
        )
    known = list(dataset.film_sources.values_list("outside_id", flat=True))
    data = open_client_set(name, films, ratings, scale, known)
    film_ids = list(dict.fromkeys([*(film.outside_id for film in data.films), *known]))
    for block in data.read_ratings():  # Every row is checked before any is written.
        progress("Checking ratings", block.share_read)
    filled_columns = {name for name in FACTS if any(getattr(film, name) for film in data.films)}
    turns = Turns()
    for records in batches(data.films, ROWS_A_TURN):
        ids = (record.outside_id for record in records)
        listings = {key: data.listings[key] for key in ids if key in data.listings}
        with turns.take():
            put_films(name, records, listings, given=filled_columns)
    raters: list[str] = []
    changed = outdated = 0
    for block in data.read_ratings():
        raters += block.new_raters
        for rows in batches(block.rows.tolist(), ROWS_A_TURN):
            progress("Saving ratings", block.share_read)
            given = [ClientRating(raters[u], film_ids[f], stars, _date(time)) for u, f, stars, time in rows]
            with turns.take():
                saved = save_ratings(name, given)
            changed += saved.changed
            outdated += saved.outdated
    summary = f"Updated {name}: {len(film_ids):,} films, and {changed:,} ratings added or changed."
    if outdated:
        summary += f" Older or undated ratings that gave way to a later rating or removal: {outdated:,}."
    return summary


def _date(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
