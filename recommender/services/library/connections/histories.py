"""Hands what is new in a service's history to the imports, so that it has their report and their undo."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from recommender.formats.history import Entry, ImportFile
from recommender.models import Connection, Import, Statement, SyncRecord
from recommender.services.catalogue.claims import key_for
from recommender.services.library import imports
from recommender.services.library.connections import schedule
from recommender.services.operations import changes
from recommender.services.operations.turns import Turns, batches
from recommender.sources.media_servers import LibraryFilm

ENTRIES_AN_IMPORT = 5000  # Each is stored in one transaction, with the note that it has been.

Kind = Statement.Kind


def entries_in(library: Sequence[LibraryFilm]) -> Iterator[Entry]:
    for line, item in enumerate(library, 1):
        if item.is_played:
            yield Entry("played", line, item.film, Kind.SEEN, when=item.played_at)
        if item.is_favourite:
            yield Entry("favourites", line, item.film, Kind.LIKED)


def import_new(connection: Connection, source: str, entries: Iterable[Entry]) -> None:
    """Import those that were not imported before, or whose stars have changed. Of twins, the first counts."""
    by_key: dict[str, Entry] = {}
    for entry in entries:
        by_key.setdefault(_key_of(entry), entry)
    record = SyncRecord.of(connection)
    taken = record.taken
    news = [key for key, entry in by_key.items() if key not in taken or taken[key] != entry.stars]
    turns = Turns()
    for keys in batches(news, ENTRIES_AN_IMPORT):
        history = ImportFile(source, [replace(by_key[key], is_synced=True) for key in keys])
        record.taken |= {key: by_key[key].stars for key in keys}
        with turns.take(), changes.member_write(connection.user):
            schedule.check_unchanged(connection)
            imports.ingest(Import(user=connection.user, name=f"{source} sync"), history)
            record.save()


def _key_of(entry: Entry) -> str:
    """By the film and not the item, whose id changes when its file is moved. A later viewing is new."""
    film = entry.film
    naming = film.imdb_id or film.tmdb_id or (film.title, film.year)
    return key_for(entry.file, naming, entry.when and entry.when.isoformat())
