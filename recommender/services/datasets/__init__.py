"""Load and delete data sets. A set is written unseen, and shown or hidden by one transaction."""

from recommender.services.datasets.loading import LoadResult, delete_dataset, load_dataset
from recommender.services.datasets.sources import import_movielens, load_sample, needs_download
from recommender.services.datasets.uploads import (
    LARGEST_UPLOAD,
    import_uploads,
    receive_upload,
    waiting_uploads,
)

__all__ = [
    "LARGEST_UPLOAD",
    "LoadResult",
    "delete_dataset",
    "import_movielens",
    "import_uploads",
    "load_dataset",
    "load_sample",
    "needs_download",
    "receive_upload",
    "waiting_uploads",
]
