"""Films as records for matching, and their arrival and deletion."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

from recommender.formats.records import FACTS, FilmRecord
from recommender.models import Arrival, Film, ImportRow, Rating, Statement
from recommender.services.base import changes, reading
from recommender.services.base.turns import id_batches


def as_record(row: Model, facts: Sequence[str] = FACTS) -> FilmRecord:
    """A film, or another row with these `facts`, as a record for matching. Its id is the `outside_id`."""
    return record_from(row.pk, {name: getattr(row, name) for name in facts})


def as_records(films: QuerySet[Film]) -> list[FilmRecord]:
    return [record_from(facts.pop("pk"), facts) for facts in films.values("pk", *FACTS).iterator()]


def record_from(outside_id: object, facts: Mapping[str, Any]) -> FilmRecord:
    lists = {name: tuple(value) for name, value in facts.items() if isinstance(value, list)}
    return FilmRecord(str(outside_id), **{"title": "", **facts, **lists})


def by_id(film_ids: Collection[int]) -> dict[int, Film]:
    """Plain SQL, because the ORM takes longer to write out a film's many columns than to read them."""
    known = reading.once("films", dict[int, Film])  # A list's reasons and its cards read the same films.
    listed = ", ".join(str(int(film_id)) for film_id in film_ids if film_id not in known)
    found = Film.objects.raw(f"SELECT * FROM {Film._meta.db_table} WHERE id IN ({listed})") if listed else ()
    known |= {film.pk: film for film in found}
    return {int(film_id): known[film_id] for film_id in film_ids if film_id in known}


def current_id(film_id: int) -> int:
    """The film's id, or that of the one that it has been merged into."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM {Film._meta.db_table} WHERE id = %s", [film_id])
        return film_id if cursor.fetchone() else Film.objects.get_current(film_id).pk


def announce(film_ids: Collection[int]) -> None:
    """Make films that are new, or newly named, known to everyone's lists and to open import rows."""
    if film_ids:
        Arrival.objects.bulk_create([Arrival(film_id=film_id) for film_id in film_ids], 1000)
        changes.outdate_catalogue(film_ids)


def delete_films(films: QuerySet[Film]) -> None:
    """Delete films with their ratings. Import rows that meant them are open again, and viewings wait."""
    with changes.film_removal():
        for some in id_batches(films):
            reopened = {"outcome": ImportRow.Outcome.NOT_FOUND, "reason": "", "is_chosen": False}
            ImportRow.objects.filter(film__in=some).update(is_due=True, **reopened)
            ImportRow.objects.filter(candidates__in=some).update(is_due=True)
            Statement.objects.filter(film__in=some, kind=Statement.Kind.DIARY).update(film=None)
            _, deleted = Film.objects.filter(pk__in=some).delete()
            changes.outdate_catalogue(some, is_removal=True)
            changes.request_rebuild(ratings=deleted.get(Rating._meta.label, 0) + 1)
