"""A client's own data set, kept up to date by its own ids."""

from recommender.services.clients.catalogue import (
    client_set,
    film_keys,
    put_films,
    remove_film,
    with_outside_ids,
)
from recommender.services.clients.importing import import_client_files
from recommender.services.clients.raters import ClientRating, put_rater, write_ratings

__all__ = [
    "ClientRating",
    "client_set",
    "film_keys",
    "import_client_files",
    "put_films",
    "put_rater",
    "remove_film",
    "with_outside_ids",
    "write_ratings",
]
