"""Loading a client's files of items, ratings and events."""

import hashlib
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from django.db import IntegrityError, connection

from recommender.engine.events import TYPES_BY_NAME
from recommender.formats.datasets.client_files import open_client_set
from recommender.formats.datasets.event_files import EventFile, by_cause, read_event_file
from recommender.formats.records import FACTS
from recommender.formats.scales import Scale
from recommender.models import Dataset, Event, EventLoad, User
from recommender.services import datasets
from recommender.services.base import changes
from recommender.services.base.bulk import analyse
from recommender.services.base.turns import Turns, batches
from recommender.services.clients.events import Clash, save_events
from recommender.services.clients.items import put_films
from recommender.services.clients.raters import ClientRating, save_ratings
from recommender.services.clients.sets import client_dataset, lock_dataset
from recommender.services.datasets.staging import Progress
from recommender.services.errors import Refusal

ROWS_A_TURN = 2000
# On SQLite every other writer waits for a turn to end.
EVENTS_A_TURN = {"sqlite": 5000, "postgresql": 50_000}


Counts = Literal["add", "totals"]


def import_client_files(
    name: str, films: Path, ratings: Path | None, scale: Scale | None, progress: Progress
) -> str:
    """Load a new set, or add to one without removing anything. A bad row loads nothing. Returns a summary."""
    dataset = client_dataset(name)
    if dataset is None:
        data = open_client_set(name, films, ratings, scale)
        return str(
            datasets.load_dataset(data, kind=Dataset.Kind.CLIENT, listings=data.listings, progress=progress)
        )
    known = list(dataset.film_sources.values_list("outside_id", flat=True))
    data = open_client_set(name, films, ratings, scale, known)
    film_ids = list(dict.fromkeys([*(film.outside_id for film in data.films), *known]))
    for block in data.read_ratings():  # Every row is checked before any is written.
        progress("Checking ratings", block.share_read)
    filled_columns = {name for name in FACTS if any(getattr(film, name) for film in data.films)}
    turns = Turns()
    for records in batches(data.films, ROWS_A_TURN):
        ids = (record.outside_id for record in records)
        listings = {key: data.listings[key] for key in ids if key in data.listings}
        with turns.take():
            put_films(name, records, listings, given=filled_columns)
    raters: list[str] = []
    changed = outdated = 0
    for block in data.read_ratings():
        raters += block.new_raters
        for rows in batches(block.rows.tolist(), ROWS_A_TURN):
            progress("Saving ratings", block.share_read)
            given = [ClientRating(raters[u], film_ids[f], stars, _date(time)) for u, f, stars, time in rows]
            with turns.take():
                saved = save_ratings(name, given)
            changed += saved.changed
            outdated += saved.outdated
    summary = f"Updated {name}: {len(film_ids):,} films, and {changed:,} ratings added or changed."
    if outdated:
        summary += f" Older or undated ratings that gave way to a later rating or removal: {outdated:,}."
    return summary


def _date(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def import_event_file(
    name: str, path: Path, only_type: str | None, progress: Progress, counts: Counts | None = None
) -> str:
    """Add a file's events to a set that has their items. A bad row loads nothing. Returns a summary.

    `counts` is about rows with no exact time. Without it, undated ones add, and a day keeps its larger count.
    """
    dataset = client_dataset(name)
    if dataset is None:
        raise Refusal(f"There is no data set {name!r}. Check --name, or load its items with import_dataset.")
    # By film, so that the rows of two ids that lead to one film add up too.
    film_ids = dict(dataset.film_sources.values_list("outside_id", "film"))
    file = read_event_file(path, film_ids, TYPES_BY_NAME, only_type, partial(progress, "Checking events"))
    digest = _digest_of(path, only_type)
    load = EventLoad.objects.filter(dataset=dataset, digest=digest)
    seems_totals = counts is None and not load.exists() and _gives_totals(dataset, file)
    if seems_totals:  # Noted as counted, none of its rows is added, and the larger count stays.
        load.get_or_create({"users_done": len(file.users)}, dataset=dataset, digest=digest)
    try:
        changed = _save(name, file, digest, counts, progress)
    except IntegrityError as error:
        raise Refusal(
            f"An item was deleted from {name} during the import, so not all events were loaded. Try again."
        ) from error
    read = f"{len(file.events):,} events by {len(file.users):,} users"
    sentences = [f"Read {read} into {name}: {changed:,} added or changed."]
    if seems_totals:
        sentences.append(
            "It repeats every undated event that was stored, so its counts were taken as totals. "
            "For files whose counts should add up, say --counts add."
        )
    if file.skipped:
        sentences.append(f"Rows that were skipped: {file.skipped.total():,} ({by_cause(file.skipped)}).")
    if file.repeats:
        sentences.append(f"Rows that gave way to a later one with the same time: {file.repeats:,}.")
    if file.unread_headings:
        sentences.append(f"Columns that were not read: {', '.join(file.unread_headings)}.")
    return " ".join(sentences)


def _digest_of(path: Path, only_type: str | None) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.sha256(f"{only_type}\n".encode())).hexdigest()


def _gives_totals(dataset: Dataset, file: EventFile) -> bool:
    """Whether it repeats every undated event of its types that the set has, with no lower count."""
    numbers = {name: number for number, name in enumerate(file.users)}
    undated = file.events[file.events["time"] == 0]
    repeats_any = False
    for kind in np.unique(undated["type"]).tolist():
        given = undated[undated["type"] == kind]
        pairs = given["user"].astype("i8") << 32 | given["item"]
        stored = Event.objects.filter(user__dataset=dataset, type=kind, time=0)
        for user, film, count in stored.values_list("user__outside_id", "film", "count").iterator():
            pair = numbers.get(user, -1) << 32 | film
            place = min(int(pairs.searchsorted(pair)), len(pairs) - 1)
            if pairs[place] != pair or given["count"][place] < count:
                return False
            repeats_any = True
    return repeats_any


def _save(name: str, file: EventFile, digest: str, counts: Counts | None, progress: Progress) -> int:
    turns = Turns()
    size = EVENTS_A_TURN[connection.vendor]
    users = file.events["user"].copy()
    changed = start = 0
    while start < len(users):
        progress("Saving events", start / len(users))
        # A turn takes whole users, as the load's progress is counted in them.
        end = int(users.searchsorted(users[start : start + size][-1], "right"))
        with turns.take():
            changed += _save_some(name, file.users, file.events[start:end], digest, counts)
        start = end
    if changed > size:
        analyse(User, Event)
    return changed


@changes.rater_write()
def _save_some(name: str, users: list[str], rows: np.ndarray, digest: str, counts: Counts | None) -> int:
    """The rows and the note that they are counted commit together, so no run adds them twice."""
    load, _ = EventLoad.objects.get_or_create({"users_done": 0}, dataset=lock_dataset(name), digest=digest)
    is_replacing = rows["is_exact"] | (counts == "totals")
    is_addable = ~is_replacing if counts else rows["time"] == 0
    is_added = is_addable & (rows["user"] >= load.users_done)
    chosen = {Clash.REPLACE: is_replacing, Clash.ADD: is_added, Clash.KEEP_LARGER: ~is_replacing & ~is_added}
    load.users_done = max(load.users_done, int(rows["user"][-1]) + 1)
    load.save()
    return sum(save_events(name, users, rows[which], clash) for clash, which in chosen.items() if which.any())
