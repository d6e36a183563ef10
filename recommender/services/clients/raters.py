from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from recommender.models import Dataset, Rating, RatingRemoval, User
from recommender.services.accounts import members
from recommender.services.base import changes
from recommender.services.base.bulk import check_keys_by_index
from recommender.services.base.turns import batches
from recommender.services.clients.sets import known_film_ids, lock_dataset, rater_ids_of
from recommender.services.histories import ratings

Pair = tuple[int, int]  # A user's id and a film's.

_UNDATED = datetime(1900, 1, 1, tzinfo=UTC)  # Older than any date that a client can give.


class ClientRating(NamedTuple):
    """A rating by the client's own ids. No `stars` removes it."""

    user: str
    film: str
    stars: float | None
    when: datetime | None


class Saved(NamedTuple):
    changed: int  # Ratings that were added, removed or given other stars.
    outdated: int  # Those that gave way to a later rating or removal that was stored.


@changes.rater_write()
def put_rater(name: str, outside_id: str, algorithm: str | None = None) -> User:
    user = User.objects.get(pk=rater_ids_of(lock_dataset(name), [outside_id])[outside_id])
    if algorithm:
        members.choose_algorithm(user, algorithm)
    return user


def write_ratings(name: str, rows: Sequence[ClientRating]) -> int:
    """Write ratings, all or nothing. Users are created as they are met. Returns how many changed."""
    return save_ratings(name, rows).changed


@changes.rater_write()
def save_ratings(name: str, rows: Sequence[ClientRating]) -> Saved:
    """For each user and film, the rating or removal with the latest date holds, whenever it arrives."""
    dataset = lock_dataset(name)
    films = known_film_ids(dataset, [row.film for row in rows], rows="ratings")
    users = rater_ids_of(dataset, (row.user for row in rows))
    stored, removed_at = _stored(list(users.values()), list(films.values()))
    latest = {(users[row.user], films[row.film]): row for row in sorted(rows, key=_date_of)}
    holding = {
        pair: row for pair, row in latest.items() if _holds(row, stored.get(pair), removed_at.get(pair))
    }
    _note_removals(dataset, {pair: row for pair, row in holding.items() if not row.stars}, removed_at)

    stars_before = {pair: rating.stars for pair, rating in stored.items()}
    changed = {pair for pair, row in holding.items() if row.stars != stars_before.get(pair)}
    redated = {pair for pair in holding.keys() & stored.keys() if holding[pair].when != stored[pair].rated_at}
    _write(
        dataset, {pair: row for pair, row in holding.items() if pair in changed or pair in redated}, stored
    )
    check_keys_by_index()
    return Saved(changed=len(changed), outdated=len(latest) - len(holding))


def _stored(user_ids: list[int], film_ids: list[int]) -> tuple[dict[Pair, Rating], dict[Pair, datetime]]:
    """Their ratings of these films, and when they last removed one."""
    ratings, removed_at = {}, {}
    for some in batches(user_ids):
        for rating in Rating.objects.filter(user__in=some, film__in=film_ids):
            ratings[rating.user_id, rating.film_id] = rating
        past = RatingRemoval.objects.filter(user__in=some, item__film__in=film_ids).order_by("removed_at")
        for user, film, when in past.values_list("user", "item__film", "removed_at"):
            removed_at[user, film] = when
    return ratings, removed_at


def _date_of(row: ClientRating) -> datetime:
    return row.when or _UNDATED


def _holds(row: ClientRating, stored: Rating | None, removed_at: datetime | None) -> bool:
    """With the same date, a row corrects a rating but does not undo a removal."""
    if stored and stored.rated_at and _date_of(row) < stored.rated_at:
        return False
    return not (row.stars and removed_at and _date_of(row) <= removed_at)


def _note_removals(
    dataset: Dataset, rows: dict[Pair, ClientRating], removed_at: dict[Pair, datetime]
) -> None:
    items = dataset.film_sources.filter(outside_id__in={row.film for row in rows.values()})
    item_ids = dict(items.values_list("outside_id", "pk"))
    ratings.save(
        RatingRemoval(user_id=pair[0], item_id=item_ids[row.film], removed_at=_date_of(row))
        for pair, row in rows.items()
        if pair not in removed_at or _date_of(row) > removed_at[pair]
    )


def _write(dataset: Dataset, rows: dict[Pair, ClientRating], stored: dict[Pair, Rating]) -> None:
    if not rows:
        return
    changes.outdate_lists(user for user, _ in rows)
    changes.request_rebuild(ratings=len(rows), dataset_id=dataset.pk)
    for pks in batches([stored[pair].pk for pair, row in rows.items() if not row.stars]):
        Rating.objects.filter(pk__in=pks).delete()
    Rating.objects.bulk_create(
        (
            Rating(user_id=user, film_id=film, stars=row.stars, rated_at=row.when)
            for (user, film), row in rows.items()
            if row.stars
        ),
        2000,
        update_conflicts=True,
        unique_fields=["user", "film"],
        update_fields=["stars", "rated_at"],
    )
