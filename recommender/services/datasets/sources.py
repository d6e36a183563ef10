"""The data sets that a site can start from."""

import tempfile
from pathlib import Path

from django.conf import settings

from recommender.formats.datasets.movielens import open_movielens
from recommender.formats.sample import read_sample, read_sample_details
from recommender.models import Dataset, FilmClaim, Source, User
from recommender.models.datasets import in_public
from recommender.services.base import changes
from recommender.services.catalogue import claims
from recommender.services.datasets.loader import LoadResult, load_dataset
from recommender.services.datasets.staging import Progress, StagedRatings
from recommender.services.errors import Refusal
from recommender.sources.grouplens import SET_NAMES, download


def import_movielens(
    path_or_name: str, *, max_ratings: int | None = None, progress: Progress | None = None
) -> LoadResult:
    """Load a folder or a zip. If there is no such path, download the set of that name."""
    if needs_download(path_or_name):
        with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            archive = download(path_or_name, Path(folder), progress=progress)
            return import_movielens(str(archive), max_ratings=max_ratings, progress=progress)
    path = Path(path_or_name).expanduser()
    if not path_or_name or not path.exists():
        names = ", ".join(SET_NAMES)
        raise Refusal(f"There is no folder or zip at {path_or_name!r}. The sets to download are {names}.")
    with open_movielens(path) as data:
        return load_dataset(data, kind=Dataset.Kind.MOVIELENS, max_ratings=max_ratings, progress=progress)


def needs_download(path_or_name: str) -> bool:
    return path_or_name in SET_NAMES and not Path(path_or_name).exists()


def load_sample(*, progress: Progress | None = None) -> LoadResult:
    if _has_real_ratings():
        raise Refusal("This site has real ratings, so it has no use for the sample's simulated ones.")
    result = load_dataset(read_sample(), kind=Dataset.Kind.SAMPLE, progress=progress)
    _describe_sample(result.dataset)
    return result


def update_sample(*, progress: Progress | None = None) -> None:
    """Give a site that runs on an older sample this one. If it has this one, what staff deleted stays so."""
    loaded = Dataset.objects.filter(ready=True, kind=Dataset.Kind.SAMPLE).first()
    if not loaded or _has_real_ratings():
        return
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as scratch:
        bundled = StagedRatings(read_sample(), scratch, lambda step, share: None)
    if loaded.fingerprint == bundled.fingerprint:
        _describe_sample(loaded)
    else:
        load_sample(progress=progress)


def _has_real_ratings() -> bool:
    return User.objects.filter(in_public("dataset")).exclude(dataset__kind=Dataset.Kind.SAMPLE).exists()


@changes.catalogue_write()
def _describe_sample(sample: Dataset) -> None:
    """Store the sample's claims that are missing or have changed. They outlast its simulated raters."""
    bundled = read_sample_details()
    said = FilmClaim.objects.filter(source=Source.SAMPLE)
    stored = {key: (film_id, values) for key, film_id, values in said.values_list("key", "film", "values")}
    changed = []
    for name, film_id, merges in sample.film_sources.values_list("outside_id", "film", "merges"):
        key, values = claims.key_for(name), claims.values_of_described(bundled[name])
        if stored.get(key) != (film_id, values):
            changed.append(
                FilmClaim(film_id=film_id, source=Source.SAMPLE, key=key, values=values, merges=merges)
            )
    claims.store(changed)
    claims.refresh([claim.film_id for claim in changed])
