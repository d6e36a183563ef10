"""How an export names a film, so that an import finds the same one."""

from recommender.formats.matching.index import ID_FIELDS
from recommender.formats.records import FilmRecord
from recommender.models import Film, ImportRow
from recommender.services.catalogue.films import as_record
from recommender.services.histories.import_rows import Outcome
from recommender.services.imports.matcher import Doubt, label_of


def record_for(film: Film) -> FilmRecord:
    return as_record(film, ("title", "year", *ID_FIELDS))


def films_that_it_is_not(rows: list[ImportRow]) -> tuple[str, ...]:
    labels = set()
    for row in rows:
        # A film that another row has claimed would pass for a match in a file without that row.
        is_contested = row.outcome == Outcome.AMBIGUOUS and row.doubt == Doubt.CONTESTED
        films = [*row.rejected.all(), *(row.candidates.all() if is_contested else ())]
        labels |= {*row.not_these, *(label_of(as_record(film)) for film in films)}
    return tuple(sorted(labels))
