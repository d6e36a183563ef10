"""Reads the catalogue and everyone's ratings from the database, as the engine's arrays."""

from collections.abc import Iterator

import numpy as np
from django.db import connection
from django.db.models import Q, QuerySet

from recommender.engine.catalogue import Catalogue, FilmFacts, positions
from recommender.engine.events import implied_ratings
from recommender.engine.ratings import ROW, Ratings
from recommender.models import Dataset, Film, FilmSource, Rating, User
from recommender.models.datasets import in_public
from recommender.services.catalogue.genres import Spellings
from recommender.services.operations.turns import batches
from recommender.services.recommending import event_tallies

USERS_A_QUERY = 2000
UNIX_SECONDS = {
    "postgresql": "coalesce(floor(date_part('epoch', rated_at)), 0)::int8",
    "sqlite": "coalesce(CAST((julianday(rated_at) - 2440587.5) * 86400 + 0.5 AS integer), 0)",
}


_DETAILS = FilmFacts._fields[FilmFacts._fields.index("listed") + 1 : FilmFacts._fields.index("labels")]


def read_catalogue(films: QuerySet[Film]) -> Catalogue:
    rows = films.values_list("pk", "year", "genres", "rating_count", "status", *_DETAILS)
    return Catalogue.of(
        FilmFacts(pk, year, genres, count, status == Film.Status.LISTED, *rest)
        for pk, year, genres, count, status, *rest in rows.iterator()
    )


def read_set_catalogue(dataset_id: int, films: QuerySet[Film]) -> Catalogue:
    """Those of the films that a data set has, as it lists them."""
    sources = FilmSource.objects.filter(dataset=dataset_id, film__in=films)
    of_film = (f"film__{name}" for name in ("year", "genres", "rating_count", *_DETAILS))
    rows = sources.values_list("film", "is_hidden", "facts", *of_film, "labels", "added_on")
    is_clients = Dataset.objects.filter(pk=dataset_id, kind=Dataset.Kind.CLIENT).exists()
    facts, spellings = {}, Spellings()
    # After a merge a film has several ids in the set. A hidden one has the last word, or else the first.
    for pk, is_hidden, own, year, genres, count, *rest in rows.order_by("is_hidden", "-pk").iterator():
        if is_clients:
            year, genres = (
                own.get("year", year),
                spellings.respelt(own.get("genres", genres), is_private=True),
            )
        facts[pk] = FilmFacts(pk, year, genres, count, not is_hidden, *rest)
    return Catalogue.of(facts.values())


def read_ratings(private_set: Dataset | None = None) -> Ratings:
    """What a private set's model learns from, or else the one for members, whose are not yet shielded."""
    is_public = in_public("dataset")
    if private_set is None:
        users = User.objects.filter(Q(dataset=None) | is_public)
        catalogue = read_catalogue(Film.objects.for_members(Film.objects.all()))
    else:  # It also reads public sets' real ratings of the films that it shares.
        users = private_set.raters.all()
        if private_set.film_sources.filter(film__status=Film.Status.LISTED).exists():
            users |= User.objects.filter(is_public).exclude(dataset__kind=Dataset.Kind.SAMPLE)
        catalogue = read_set_catalogue(private_set.pk, Film.objects.loaded())
    rows = read_rows(users, catalogue)
    return Ratings.of(rows["user"], rows["film"], rows["stars"], catalogue)


def members_among(user_ids: np.ndarray) -> np.ndarray:
    """Whoever is not a data set's rater, so that a member who has just left is still shielded."""
    raters = User.objects.exclude(dataset=None).values_list("pk", flat=True)
    return np.setdiff1d(user_ids, np.fromiter(raters, np.int64))


def read_rows(users: QuerySet[User], catalogue: Catalogue, *, with_times: bool = False) -> np.ndarray:
    """These people's ratings of these films, given or implied by events, as `ROW`s with times if asked.

    No transaction is held: a write that lands meanwhile leaves a change row, and so another build.
    """
    user_ids = np.fromiter(users.order_by("pk").values_list("pk", flat=True), np.int64)
    layout = np.dtype(ROW.descr if with_times else ROW.descr[:3])
    blocks = [np.empty(0, layout)]
    for block in _blocks(user_ids, layout):
        is_known = (positions(user_ids, block["user"]) >= 0) & (positions(catalogue.ids, block["film"]) >= 0)
        blocks.append(block[is_known])
    return np.concatenate(blocks)


def _blocks(user_ids: np.ndarray, layout: np.dtype) -> Iterator[np.ndarray]:
    for some in batches(user_ids.tolist(), USERS_A_QUERY):
        rated = _ratings_between(some[0], some[-1], layout)
        yield rated
        if len(tallies := event_tallies.between(some[0], some[-1])):
            implied, _ = implied_ratings(tallies, rated)
            yield implied[list(layout.names or ())].astype(layout)


def _ratings_between(first_user: int, last_user: int, layout: np.dtype) -> np.ndarray:
    """Plain SQL, because the ORM spends longer on making rows than the engine does on learning from them."""
    source = f"FROM {Rating._meta.db_table} WHERE user_id BETWEEN %s AND %s"
    seconds = UNIX_SECONDS[connection.vendor]
    width = len(layout.descr)
    columns = ["user_id", "film_id", "stars", seconds][:width]
    packed = ["int8send(user_id)", "int8send(film_id)", "float4send(stars::real)", f"int8send({seconds})"]
    bounds = [first_user, last_user]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"SELECT string_agg({' || '.join(packed[:width])}, '') {source}", bounds)
            return np.frombuffer(cursor.fetchone()[0] or b"", layout.newbyteorder(">")).astype(layout)
        cursor.execute(f"SELECT {', '.join(columns)} {source}", bounds)
        return np.array(cursor.fetchall(), layout)
