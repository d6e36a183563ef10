"""Load and delete data sets. A set is written unseen, and shown or hidden by one transaction."""

from recommender.services.datasets.loading import LoadResult, delete_dataset, load_dataset
from recommender.services.datasets.sources import import_movielens, load_sample, needs_download

__all__ = [
    "LoadResult",
    "delete_dataset",
    "import_movielens",
    "load_dataset",
    "load_sample",
    "needs_download",
]
