"""Keeps each imported viewing with the film that its row has. While the row has none, nor has the viewing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from recommender.formats.history import Entry
from recommender.formats.history.entries import Viewed
from recommender.formats.records import FilmRecord
from recommender.models import Film, Import, ImportRow, Statement, User
from recommender.services.base.turns import batches
from recommender.services.catalogue.films import as_record
from recommender.services.histories import same_viewing, viewing_rows
from recommender.services.histories.diary_rules import ViewingHistory
from recommender.services.histories.import_rows import (
    Naming,
    Outcome,
    naming_of,
    record_of,
    rows_for,
    statement_from,
)

KEPT_VIEWINGS = "Viewings that lost their film"

# A film's id, or else how the rows name the film that has not been found.
Place = int | Naming


@dataclass
class Moves:
    """The statements to record, the viewings that have or had no film, and each row's viewing."""

    statements: list[Statement] = field(default_factory=list)
    without_film: set[int | None] = field(default_factory=set)
    viewing_of_row: dict[int | None, int | None] = field(default_factory=dict)


def follow(user: User, rows: Sequence[ImportRow], moving: Collection[int]) -> Moves:
    """Place the viewings that wait in these rows of one import, and move those of the `moving` rows."""
    moves = Moves()
    arrivals = _waiting_in(user, rows)
    for place, viewing in _taken_from_their_places(user, [row for row in rows if row.pk in moving], moves):
        arrivals[place].append(viewing)
    known = _viewings_at(user, arrivals.keys())
    for place, arriving in arrivals.items():
        same_viewing.join(arriving, known[place])
    film_of = {viewing: _film_at(place) for place in arrivals for viewing in known[place] + arrivals[place]}
    _rewrite(user, film_of, moves)
    for row in rows:
        row.viewing = None  # Its note must be in one place, to be erased there.
    return moves


def unplaced_viewings(user: User, groups: Mapping[Naming, list[ImportRow]]) -> dict[Place, list[Viewed]]:
    """For an export: the viewings of rows that have no film, even of those that are still to be matched."""
    known = _viewings_at(user, groups.keys())
    by_import = defaultdict(list)
    for row in sorted((row for rows in groups.values() for row in rows), key=lambda row: row.pk):
        by_import[row.member_import_id].append(row)
    for rows in by_import.values():
        for place, arriving in _waiting_in(user, rows).items():
            same_viewing.join(arriving, known[place])
            known[place] = [viewing for viewing in known[place] + arriving if viewing.told]
    return {
        place: [
            Viewed(own.day, note=own.note, is_rewatch=own.is_called_a_rewatch, stars=own.stars, tags=own.tags)
            for own in sorted(viewings, key=lambda own: own.day or "")
            if not own.removal
        ]
        for place, viewings in known.items()
    }


def keep_from_deletion(film_ids: Collection[int]) -> None:
    """Call this before films are deleted. A viewing that no row names would be lost, so it gets a row.

    So does one that was removed, or an old export could bring its note back.
    """
    unnamed = Statement.objects.filter(film__in=film_ids, told__isnull=False, row=None)
    records = {film.pk: as_record(film) for film in Film.objects.filter(pk__in=unnamed.values("film"))}
    for user in User.objects.filter(pk__in=unnamed.values("user")):
        own = unnamed.filter(user=user).values_list("viewing", "film")
        _give_rows(user, {viewing_id: records[film_id] for viewing_id, film_id in own})


def keep_edits(user: User, rows: Iterable[ImportRow]) -> None:
    """Call this before an import is undone. What the member wrote on a viewing with no film outlives it."""
    by_id = {row.pk: row for row in rows if not row.film_id}
    edited = {}
    for viewing in viewing_rows.histories_of(user, Q(row__in=by_id)):
        row_ids = {said.row_id for said in viewing.statements if said.row_id}
        if viewing.by_hand and not viewing.removal and viewing.id and row_ids <= by_id.keys():
            edited[viewing.id] = record_of(by_id[min(row_ids)])
    user.statements.filter(row__in=by_id, source=Statement.Source.MEMBER).update(row=None)
    _give_rows(user, edited)


def drop_unplaced(user: User, row_ids: Collection[int]) -> None:
    """Call this before rows are deleted. A viewing with no film goes with the last row that names it."""
    unplaced = user.statements.filter(row__in=row_ids, film=None)
    viewing_ids = set(unplaced.values_list("viewing", flat=True))
    named_elsewhere = Statement.objects.filter(viewing__in=viewing_ids, row__isnull=False).exclude(
        row__in=row_ids
    )
    going = viewing_ids - set(named_elsewhere.values_list("viewing", flat=True))
    user.statements.filter(viewing__in=going).delete()
    unplaced.exclude(source=Statement.Source.MEMBER).delete()
    viewing_rows.refresh(user, (), viewing_ids)


def _give_rows(user: User, films: Mapping[int, FilmRecord]) -> None:
    """They show as an import's missing films do: in a report, where a film can be chosen, and in exports."""
    if not films:
        return
    report = Import.objects.create(
        user=user, name=KEPT_VIEWINGS, source="recsite", state=Import.State.DONE, progress=1
    )
    entries = [
        Entry(KEPT_VIEWINGS, line, film, Statement.Kind.DIARY) for line, film in enumerate(films.values(), 1)
    ]
    for viewing_id, row in zip(films, rows_for(entries, report), strict=True):
        row.outcome, row.is_due = Outcome.NOT_FOUND, False
        row.save()
        user.statements.filter(viewing=viewing_id, told__isnull=False, row=None).update(row=row)


def _waiting_in(user: User, rows: Iterable[ImportRow]) -> defaultdict[Place, list[ViewingHistory]]:
    """A diary's row and its review have the same day and turn, and are one viewing."""
    said = defaultdict[tuple[Place, str, int], list[Statement]](list)
    for row in rows:
        if row.viewing:
            statement = statement_from(row, user, Statement.Kind.DIARY)
            said[_place_of(row), statement.viewed.day or "", statement.viewed.turn].append(statement)
    waiting = defaultdict[Place, list[ViewingHistory]](list)
    for occasion in sorted(said, key=lambda occasion: occasion[1:]):
        waiting[occasion[0]].append(ViewingHistory(said[occasion]))
    return waiting


def _taken_from_their_places(
    user: User, rows: Sequence[ImportRow], moves: Moves
) -> list[tuple[Place, ViewingHistory]]:
    place_of = {row.pk: _place_of(row) for row in rows}
    taken: list[tuple[Place, ViewingHistory]] = []
    for some in batches(list(place_of)):
        left, first = {}, len(taken)
        for viewing in viewing_rows.histories_of(user, Q(row__in=some)):
            left[viewing] = viewing.statements[0].film_id
            if not left[viewing]:
                moves.without_film.add(viewing.id)
            going = defaultdict(set)
            for statement in viewing.statements:
                if statement.row_id in place_of:
                    going[place_of[statement.row_id]].add(statement.row_id)
            taken += [(place, viewing.part_with(row_ids)) for place, row_ids in going.items()]
        parted = [said.pk for _, viewing in taken[first:] for said in viewing.statements if said.pk]
        user.statements.filter(pk__in=parted).delete()
        viewing_rows.label(user, left)
        viewing_rows.save([said for viewing in left for said in viewing.statements])
    for _, viewing in taken:
        viewing_rows.make_new(viewing.statements)
    return taken


def _viewings_at(user: User, places: Collection[Place]) -> defaultdict[Place, list[ViewingHistory]]:
    known = defaultdict[Place, list[ViewingHistory]](list)
    for some in batches([place for place in places if isinstance(place, int)]):
        for viewing in viewing_rows.histories_of(user, Q(film__in=some)):
            known[viewing.statements[0].film_id or 0].append(viewing)
    for keys in batches(list({place[0] for place in places if isinstance(place, tuple)})):
        unplaced = Q(film=None, row__key__in=keys)
        named = user.statements.filter(unplaced).values_list("viewing", "row__key", "row__letterboxd_uri")
        naming = {viewing_id: (key, uri) for viewing_id, key, uri in named}
        for viewing in viewing_rows.histories_of(user, unplaced):
            known[naming[viewing.id or 0]].append(viewing)
    return known


def _rewrite(user: User, film_of: Mapping[ViewingHistory, int | None], moves: Moves) -> None:
    rejoined = [said for own in film_of for said in own.statements if said.viewing_id != own.id]
    viewing_rows.label(user, film_of)
    viewing_rows.save([said for said in rejoined if not said._state.adding])
    for viewing in film_of:
        if not film_of[viewing]:
            moves.without_film.add(viewing.id)
        moves.statements += [said for said in viewing.statements if said._state.adding]
        moves.viewing_of_row |= {said.row_id: viewing.id for said in viewing.statements}


def _place_of(row: ImportRow) -> Place:
    return row.film_id or naming_of(row)


def _film_at(place: Place) -> int | None:
    return place if isinstance(place, int) else None
