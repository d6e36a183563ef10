from datetime import UTC, datetime
from pathlib import Path

from django.db import transaction

from recommender.formats.client_files import open_client_set
from recommender.formats.scales import Scale
from recommender.models import Dataset
from recommender.services import datasets
from recommender.services.clients.catalogue import client_set, put_films
from recommender.services.clients.raters import ClientRating, write_ratings
from recommender.services.datasets.bulk import RATINGS_PER_TURN, batches
from recommender.services.datasets.staging import Progress


def import_client_files(
    name: str, films: Path, ratings: Path | None, scale: Scale | None, progress: Progress
) -> str:
    """Load a new set, or add to one without removing anything. All or nothing. Returns a summary."""
    dataset = client_set(name)
    if dataset is None:
        data = open_client_set(name, films, ratings, scale)
        return str(datasets.load_dataset(data, kind=Dataset.Kind.CLIENT, progress=progress))
    known = list(dataset.film_sources.values_list("outside_id", flat=True))
    data = open_client_set(name, films, ratings, scale, known)
    film_ids = list(dict.fromkeys([*(film.outside_id for film in data.films), *known]))
    raters: list[str] = []
    changed = 0
    with transaction.atomic():
        put_films(name, data.films)
        for block in data.read_ratings():
            raters += block.new_raters
            for rows in batches(block.rows.tolist(), RATINGS_PER_TURN):
                progress("Saving ratings", block.share_read)
                given = [
                    ClientRating(raters[u], film_ids[f], stars, _date(time)) for u, f, stars, time in rows
                ]
                changed += write_ratings(name, given)
    return f"Updated {name}: {len(film_ids):,} films, and {changed:,} ratings added or changed."


def _date(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
