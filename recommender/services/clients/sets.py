"""A client's data set, its keys, and the films and users that its ids stand for."""

import json
import re
from collections.abc import Iterable, Sequence

from django.db import connection
from django.db.models import Model

from recommender.models import Dataset, DatasetKey, FilmSource, User
from recommender.services.base import changes
from recommender.services.base.secrets import digest, new_secret
from recommender.services.datasets.loader import new_raters
from recommender.services.errors import Refusal, RowRefusals


def client_dataset(name: str) -> Dataset | None:
    """The client's data set of this name, or None if the name is free."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,35}", name):
        raise Refusal(
            "A data set's name is up to 36 letters, digits, dots, dashes or underscores.", field="dataset"
        )
    dataset = Dataset.objects.filter(name=name, ready=True).first()
    if dataset and dataset.kind != Dataset.Kind.CLIENT:
        raise Refusal(f"{name} was imported whole, and cannot be changed piece by piece.", field="dataset")
    return dataset


def lock_dataset(name: str) -> Dataset:
    """Take the set's turn until the transaction ends, creating the set if need be."""
    client_dataset(name)
    changes.require_lock("catalogue")
    usual = {"kind": Dataset.Kind.CLIENT}
    dataset, is_new = Dataset.objects.select_for_update(no_key=True).get_or_create(
        usual, name=name, ready=True
    )
    if is_new:
        changes.outdate_catalogue([])
    return dataset


def film_ids_of(dataset: Dataset, outside_ids: Iterable[str]) -> dict[str, int]:
    """The ids that the set does not have are left out."""
    return _look_up(FilmSource, "film_id", dataset, outside_ids)


def known_film_ids(dataset: Dataset, outside_ids: Sequence[str], *, rows: str) -> dict[str, int]:
    """An id that the set does not have is refused, by its place among the `rows`."""
    found = film_ids_of(dataset, outside_ids)
    if missing := set(outside_ids) - found.keys():
        unknown = {
            n: f"{dataset} has no film {name!r}." for n, name in enumerate(outside_ids) if name in missing
        }
        raise RowRefusals(unknown, rows=rows, field="movie")
    return found


def outside_ids_of(dataset: Dataset, film_ids: Iterable[int]) -> dict[int, str]:
    """Where the set has several for one film, the first."""
    sources = dataset.film_sources.filter(film__in=set(film_ids))
    return dict(sources.order_by("-pk").values_list("film", "outside_id"))


def rater_ids_of(dataset: Dataset, outside_ids: Iterable[str]) -> dict[str, int]:
    """Users are created as they are met."""
    names = list(dict.fromkeys(outside_ids))
    found = _look_up(User, "id", dataset, names)
    created = User.objects.bulk_create(
        new_raters(dataset, [name for name in names if name not in found]), 500
    )
    return found | {user.outside_id: user.pk for user in created}


def _look_up(table: type[Model], column: str, dataset: Dataset, outside_ids: Iterable[str]) -> dict[str, int]:
    """Plain SQL, because with thousands of ids the ORM takes longer than storing their events does."""
    names = list(set(outside_ids))
    if not names:
        return {}
    if connection.vendor == "postgresql":
        is_named, listed = "= ANY(%s)", names
    else:
        is_named, listed = "IN (SELECT value FROM json_each(%s))", json.dumps(names)  # type: ignore[assignment]
    rows = f"SELECT outside_id, {column} FROM {table._meta.db_table}"
    with connection.cursor() as cursor:
        cursor.execute(f"{rows} WHERE dataset_id = %s AND outside_id {is_named}", [dataset.pk, listed])
        return dict(cursor.fetchall())


@changes.rater_write()
def create_key(dataset_name: str, key: DatasetKey) -> str:
    """Save a new key, and the set too if it is new. Returns the secret."""
    secret = new_secret()
    key.dataset, key.digest = lock_dataset(dataset_name), digest(secret)
    key.save()
    return secret


def key_for(secret: str) -> DatasetKey | None:
    return (
        DatasetKey.objects.filter(digest=digest(secret), dataset__ready=True)
        .select_related("dataset")
        .first()
    )
