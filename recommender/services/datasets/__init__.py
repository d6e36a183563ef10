"""Load and delete data sets. A set stays hidden while it is written, and is shown by one transaction."""

from recommender.services.datasets.loader import LoadResult, delete_dataset, load_dataset
from recommender.services.datasets.publication import count_films_leaving_with
from recommender.services.datasets.sources import import_movielens, load_sample, needs_download, update_sample
from recommender.services.datasets.uploads import (
    CHUNK_BYTES,
    LARGEST_UPLOAD,
    import_uploads,
    note_clean_stop,
    receive_upload,
    request_download,
    stop_uploads,
    waiting_uploads,
)
