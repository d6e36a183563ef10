"""The data sets that a site can start from."""

import tempfile
from pathlib import Path

from django.conf import settings

from recommender.formats.downloads import SET_NAMES, download
from recommender.formats.movielens import open_movielens
from recommender.formats.sample import read_sample
from recommender.models import Dataset, User
from recommender.services.datasets.loading import LoadResult, load_dataset
from recommender.services.datasets.staging import Progress
from recommender.services.errors import Refusal


def import_movielens(path_or_name: str, *, progress: Progress | None = None) -> LoadResult:
    """Load a folder or a zip. If there is no such path, download the set of that name."""
    if needs_download(path_or_name):
        with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            archive = download(path_or_name, Path(folder), progress=progress)
            return import_movielens(str(archive), progress=progress)
    path = Path(path_or_name).expanduser()
    if not path_or_name or not path.exists():
        names = ", ".join(SET_NAMES)
        raise Refusal(f"There is no folder or zip at {path_or_name!r}. The sets to download are {names}.")
    with open_movielens(path) as data:
        return load_dataset(data, kind=Dataset.Kind.MOVIELENS, progress=progress)


def needs_download(path_or_name: str) -> bool:
    return path_or_name in SET_NAMES and not Path(path_or_name).exists()


def load_sample(*, progress: Progress | None = None) -> LoadResult:
    if User.objects.filter(dataset__ready=True).exclude(dataset__kind=Dataset.Kind.SAMPLE).exists():
        raise Refusal("This site has real ratings, so it has no use for the sample's simulated ones.")
    return load_dataset(read_sample(), kind=Dataset.Kind.SAMPLE, progress=progress)
