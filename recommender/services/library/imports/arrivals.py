"""When films arrive in the catalogue, the import rows that could mean them are matched again."""

from django.db.models import Max, Min, Q, QuerySet

from recommender.formats.matching.index import FilmIndex
from recommender.models import Arrival, Film, ImportRow
from recommender.services.catalogue import identity, merges, twins
from recommender.services.catalogue.films import as_records
from recommender.services.library.imports.rows import Outcome, record_of
from recommender.services.operations.turns import Turns, batches

ARRIVALS_A_ROUND = 20_000


def reopen_rows(turns: Turns) -> None:
    """Mark those rows as due, and ask about possible twins."""
    arrivals = dict(Arrival.objects.order_by("pk").values_list("pk", "film")[:ARRIVALS_A_ROUND])
    if not arrivals:
        return
    if None in arrivals.values():
        films, row_ids = Film.objects.loaded(), list(_improvable_rows().values_list("pk", flat=True))
    else:
        films = Film.objects.loaded().filter(pk__in=set(arrivals.values()))
        row_ids = _rows_that_could_mean(films)
    for some in batches(row_ids):
        with turns.take():
            _improvable_rows().filter(pk__in=some).update(is_due=True)
    merges.join_by_imdb_id(films)
    twins.ask_about(films)
    for some in batches(list(arrivals)):
        Arrival.objects.filter(pk__in=some).delete()


def _improvable_rows() -> QuerySet[ImportRow]:
    is_doubtful = Q(film__isnull=False, is_chosen=False, doubt__gte=ImportRow.Doubt.NEAR)
    is_a_series = Q(outcome=Outcome.NOT_A_FILM) & ~Q(status=Outcome.NOT_A_FILM) & ~Q(imdb_id="")
    return ImportRow.objects.filter(Q(outcome__in=ImportRow.UNMATCHED) | is_doubtful | is_a_series)


def _rows_that_could_mean(films: QuerySet[Film]) -> list[int]:
    rows = _improvable_rows()
    if not rows.exists():
        return []
    years = films.aggregate(first=Min("year"), last=Max("year"))
    if years["first"] and not films.filter(year=None).exists():
        near = (years["first"] - identity.YEARS_APART, years["last"] + identity.YEARS_APART)
        has_their_id = Q(imdb_id__in=films.exclude(imdb_id="").values("imdb_id"))
        has_their_id |= Q(tmdb_id__in=films.values("tmdb_id"))
        rows = rows.filter(Q(year__range=near) | Q(year=None) | has_their_id)
    index = FilmIndex(as_records(films))
    return [row.pk for row in rows.iterator() if identity.offered_by(index.match(record_of(row)))]
