"""Reads the catalogue and everyone's ratings from the database, as the engine's arrays."""

from collections.abc import Iterator

import numpy as np
from django.db import connection

from recommender.engine.catalogue import Catalogue, FilmFacts, positions
from recommender.engine.ratings import ROW, Ratings
from recommender.engine.threads import spans
from recommender.models import Film, Rating, User

USERS_A_QUERY = 2000
UNIX_SECONDS = {
    "postgresql": "coalesce(floor(date_part('epoch', rated_at)), 0)::int8",
    "sqlite": "coalesce(CAST((julianday(rated_at) - 2440587.5) * 86400 + 0.5 AS integer), 0)",
}


def read_catalogue() -> Catalogue:
    rows = Film.objects.loaded().values_list("pk", "year", "genres", "rating_count", "status", "search_keys")
    return Catalogue.of(
        FilmFacts(pk, year, genres, count, status == Film.Status.LISTED, keys[0] if keys else "")
        for pk, year, genres, count, status, keys in rows.iterator()
    )


def read_ratings() -> Ratings:
    rows, catalogue = read_rows()
    return Ratings.of(rows["user"], rows["film"], rows["stars"], catalogue)


def read_rows(*, with_times: bool = False) -> tuple[np.ndarray, Catalogue]:
    """Every rating as a `ROW`, with its time only if asked, and the catalogue that they refer to.

    No transaction is held: a write that lands meanwhile leaves a change row, and so another build.
    """
    users = User.objects.exclude(dataset__ready=False).order_by("pk").values_list("pk", flat=True)
    user_ids, catalogue = np.fromiter(users, np.int64), read_catalogue()
    layout = np.dtype(ROW.descr if with_times else ROW.descr[:3])
    blocks = [np.empty(0, layout)]
    for block in _blocks(user_ids, layout):
        is_known = (positions(user_ids, block["user"]) >= 0) & (positions(catalogue.ids, block["film"]) >= 0)
        blocks.append(block[is_known])
    return np.concatenate(blocks), catalogue


def _blocks(user_ids: np.ndarray, layout: np.dtype) -> Iterator[np.ndarray]:
    """Plain SQL, because the ORM spends longer on making rows than the engine does on learning from them."""
    source = f"FROM {Rating._meta.db_table} WHERE user_id BETWEEN %s AND %s"
    width, seconds = len(layout.descr), UNIX_SECONDS[connection.vendor]
    for span in spans(len(user_ids), USERS_A_QUERY):
        bounds = [int(user_ids[span.start]), int(user_ids[span.stop - 1])]
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                packed = [
                    "int8send(user_id)",
                    "int8send(film_id)",
                    "float4send(stars::real)",
                    f"int8send({seconds})",
                ]
                cursor.execute(f"SELECT string_agg({' || '.join(packed[:width])}, '') {source}", bounds)
                yield np.frombuffer(cursor.fetchone()[0] or b"", layout.newbyteorder(">")).astype(layout)
            else:
                columns = ["user_id", "film_id", "stars", seconds]
                cursor.execute(f"SELECT {', '.join(columns[:width])} {source}", bounds)
                yield np.array(cursor.fetchall(), layout)
