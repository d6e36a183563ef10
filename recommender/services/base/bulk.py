"""Write millions of rows quickly, without keeping members waiting."""

from collections.abc import Sequence

import numpy as np
from django.db import connection, models

from recommender.models import Rating
from recommender.services.base.turns import Turns

RATINGS_PER_TURN = 10_000

_INTO_RATINGS = f"{Rating._meta.db_table} (user_id, film_id, stars, rated_at)"
_COPY_START, _COPY_END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_POSTGRES_EPOCH = 946_684_800


def insert_ratings(rows: np.ndarray, user_ids: np.ndarray, turns: Turns) -> None:
    """`rows["user"]` indexes `user_ids`, and `rows["film"]` holds primary keys."""
    if connection.vendor == "postgresql":
        with turns.take():
            _copy_ratings(rows, user_ids)
        return
    insert = f"INSERT INTO {_INTO_RATINGS} VALUES (%s, %s, %s, datetime(nullif(%s, 0), 'unixepoch'))"
    for start in range(0, len(rows), RATINGS_PER_TURN):
        part = rows[start : start + RATINGS_PER_TURN]
        columns = (user_ids[part["user"]], part["film"], part["stars"], part["time"])
        with turns.take(), connection.cursor() as cursor:
            cursor.executemany(insert, list(zip(*(column.tolist() for column in columns), strict=True)))


def analyse(*tables: type[models.Model]) -> None:
    """Until it has counted the new rows, PostgreSQL plans as if the tables were still small."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(table._meta.db_table for table in tables)}")


def check_keys_by_index() -> None:
    """Call this last in a transaction that writes many rows, whose foreign keys are checked as it commits.

    PostgreSQL plans those checks once. If users were few at that time, it would read them all for each row.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # A scan that cannot be avoided now looks so costly that it would be compiled, which is slow.
            cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")


def copy_into(target: str, columns: Sequence[tuple[str, np.ndarray]]) -> None:
    """PostgreSQL's binary COPY, of columns that each come with their type there, such as ">i8"."""
    # A row is the number of its fields, and then each one's length and value.
    fields: list[tuple[str, np.ndarray | int]] = [(">i2", len(columns))]
    for kind, values in columns:
        fields += [(">i4", np.dtype(kind).itemsize), (kind, values)]
    packed = np.empty(len(columns[0][1]), ",".join(kind for kind, _ in fields))
    for position, (_, value) in enumerate(fields):
        packed[f"f{position}"] = value
    statement = f"COPY {target} FROM STDIN (FORMAT binary)"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        copy.write(_COPY_START + packed.tobytes() + _COPY_END)


def _copy_ratings(rows: np.ndarray, user_ids: np.ndarray) -> None:
    def columns_of(some: np.ndarray) -> list[tuple[str, np.ndarray]]:
        return [(">i8", user_ids[some["user"]]), (">i8", some["film"]), (">f8", some["stars"])]

    dated, undated = rows[rows["time"] != 0], rows[rows["time"] == 0]
    times = (dated["time"] - _POSTGRES_EPOCH) * 1_000_000
    copy_into(_INTO_RATINGS, [*columns_of(dated), (">i8", times)])
    copy_into(f"{Rating._meta.db_table} (user_id, film_id, stars)", columns_of(undated))
