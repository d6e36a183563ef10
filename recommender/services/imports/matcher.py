"""Which film each of a member's rows means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recommender.formats.history.entries import LISTED
from recommender.formats.matching.index import Match, ids_conflict, ids_of, may_be_one_film
from recommender.formats.records import FilmRecord
from recommender.models import Film, Import, ImportRow, User
from recommender.services.base.turns import batches
from recommender.services.catalogue import identity
from recommender.services.catalogue.films import as_records
from recommender.services.histories.import_rows import Naming, naming_of, record_of, rows_of

Doubt = ImportRow.Doubt
MOST_RIVALS = 20


@dataclass(frozen=True)
class Finding:
    """The film that a row means, or those that it might. `is_chosen` if the member has had their say."""

    film_id: int | None = None
    doubt: int = Doubt.BY_ID
    candidates: frozenset[int] = frozenset()
    rejected: frozenset[int] = frozenset()
    is_chosen: bool = False

    @property
    def film_ids(self) -> set[int]:
        return {*self.candidates, *self.rejected, *filter(None, [self.film_id])}

    def renumbered(self, current: Mapping[int, int]) -> "Finding":
        """After merges and deletions, as `identity.current_ids` gives them."""
        film_id = current.get(self.film_id or 0)
        return replace(
            self,
            film_id=film_id,
            candidates=frozenset(current[pk] for pk in self.candidates if pk in current),
            rejected=frozenset(current[pk] for pk in self.rejected if pk in current),
            is_chosen=self.is_chosen and bool(film_id or not self.film_id),
        )


def label_of(film: FilmRecord) -> str:
    """How an export names a film that a row is not."""
    return film.imdb_id or _name_of(film)


class Matcher:
    """Goes by the member's earlier choices, then by the id in our own export, then by the catalogue."""

    def __init__(self, member_import: Import, rows: Sequence[ImportRow]) -> None:
        self._index = identity.listed_index()
        self._choices = _choices_up_to(member_import)
        self._exported = _films_by_site_id(member_import.user, {row.site_id for row in rows if row.site_id})
        self._addresses = defaultdict[str, set[str]](set)
        for row in rows:
            self._addresses[row.key].add(row.letterboxd_uri)

    def find(self, row: ImportRow) -> Finding:
        choice = self._choice_for(row)
        if choice.film_id:
            return choice
        record = record_of(row)
        exported = self._exported.get(row.site_id or 0)
        if exported and not choice.is_chosen and _is_same_entry(record, exported):
            return Finding(int(exported.outside_id))
        match = self._index.match(record if row.is_film else FilmRecord("", "", imdb_id=row.imdb_id))
        return _without_rejected(match, row, choice)

    def _choice_for(self, row: ImportRow) -> Finding:
        by_address = self._choices.get((row.key, row.is_film), {})
        if len(choices := set(by_address.values())) == 1:
            rivals = self._addresses[row.key] if row.letterboxd_uri else ()
            if may_be_one_film([*by_address, *rivals]):
                return choices.pop()
        return by_address.get(row.letterboxd_uri) or by_address.get("") or Finding()


def doubt_about(row: ImportRow, added: list[FilmRecord]) -> int:
    """How sure a row's match with one of these added films is."""
    row_ids = set(ids_of(record_of(row)))
    shares_an_id = any(row_ids.intersection(ids_of(film)) for film in added)
    return Doubt.SAME_NAME if row.year or shares_an_id else Doubt.NO_YEAR


def with_added_films(finding: Finding, row: ImportRow, same: list[FilmRecord], own: set[int]) -> Finding:
    """Weigh the catalogue's answer against the `same` films that members added, some of them their `own`."""
    ids = {int(film.outside_id) for film in same if not _is_rejected(film, row, finding)}
    is_settled = finding.film_id and (finding.is_chosen or finding.doubt == Doubt.BY_ID)
    if is_settled or not row.is_film or ids <= {finding.film_id}:
        return finding
    doubt = doubt_about(row, same)
    listed = finding.candidates | set(filter(None, [finding.film_id]))
    if theirs := ids & own:
        is_clear = len(theirs) == 1 and (not listed or (finding.film_id and finding.doubt > doubt))
        if is_clear:
            return replace(finding, film_id=min(theirs), doubt=doubt, candidates=frozenset())
        return replace(finding, film_id=None, candidates=frozenset(listed | theirs))
    # Another member's film may be their mistake, so it counts only where the catalogue offers nothing.
    if finding.doubt == Doubt.NEAR and finding.film_id:
        return replace(finding, film_id=None, doubt=Doubt.CONTESTED, candidates=listed)
    if len(ids) == 1 and doubt == Doubt.SAME_NAME and not (listed or finding.rejected or finding.is_chosen):
        return Finding(min(ids), doubt)
    return finding


def contested(user: User, found: list[tuple[ImportRow, Finding]]) -> set[Naming]:
    """The rows that would land on a film that a row about another film has as good a claim to."""
    claims: dict[int | None, dict[Naming, tuple[ImportRow, int]]] = defaultdict(dict)
    for some in batches(list({finding.film_id for _, finding in found if finding.film_id})):
        for row in rows_of(user).filter(film__in=some):
            claims[row.film_id][naming_of(row)] = (row, Doubt.BY_ID if row.is_chosen else row.doubt)
    for row, finding in found:
        claims[finding.film_id][naming_of(row)] = (row, finding.doubt)
    rivals = {film_id: _surest(on_film.values()) for film_id, on_film in claims.items()}
    only_listed = _only_on_lists(user, [row for on_film in claims.values() for row, _ in on_film.values()])
    return {
        naming_of(row)
        for row, finding in found
        if finding.film_id and finding.doubt != Doubt.BY_ID
        if any(
            doubt <= finding.doubt and _differ(row, rival, only_listed)
            for rival, doubt in rivals[finding.film_id]
        )
    }


def _only_on_lists(user: User, rows: list[ImportRow]) -> set[Naming]:
    """The namings among these rows that no rating, viewing or mark has."""
    listed = {naming_of(row) for row in rows if row.status == LISTED}
    if not listed:
        return listed
    return listed.difference(rows_of(user).exclude(status=LISTED).values_list("key", "letterboxd_uri"))


def _surest(claims: Iterable[tuple[ImportRow, int]]) -> list[tuple[ImportRow, int]]:
    """A few claims that `_differ` can tell apart, since thousands of rows may name one film."""
    distinct = {
        (doubt, row.year, row.member_import_id, bool(row.site_id), *ids_of(record_of(row))): (row, doubt)
        for row, doubt in claims
    }
    # On equal doubt the latest import comes first, as only its own rows can differ from it by the year.
    return sorted(distinct.values(), key=lambda claim: (claim[1], -claim[0].member_import_id))[:MOST_RIVALS]


def _differ(one: ImportRow, other: ImportRow, only_listed: set[Naming]) -> bool:
    """Sites disagree about a film's year, but one site does not disagree with itself.

    An address that only lists have tells namesakes apart within its file, and puts no rating in doubt.
    """
    record = record_of(one)
    is_one_file = (one.member_import_id, one.file) == (other.member_import_id, other.file)
    if not is_one_file and only_listed & {naming_of(one), naming_of(other)}:
        record = replace(record, letterboxd_uri="")
    are_years_apart = one.year and other.year and one.year != other.year
    is_one_source = one.member_import_id == other.member_import_id and bool(one.site_id) == bool(
        other.site_id
    )
    return bool(are_years_apart and is_one_source) or ids_conflict(record, record_of(other))


def _without_rejected(match: Match, row: ImportRow, choice: Finding) -> Finding:
    offered = identity.offered_by(match)
    rejected = {int(film.outside_id) for film in offered if _is_rejected(film, row, choice)}
    left = frozenset(int(film.outside_id) for film in offered) - rejected
    if match.found and left:
        return Finding(min(left), match.doubt, rejected=choice.rejected)
    return replace(choice, candidates=left, rejected=choice.rejected | rejected)


def _is_rejected(film: FilmRecord, row: ImportRow, choice: Finding) -> bool:
    return int(film.outside_id) in choice.rejected or bool(
        {film.imdb_id, _name_of(film)} & set(row.not_these)
    )


def _name_of(film: FilmRecord) -> str:
    return f"{film.title} ({film.year})" if film.year else film.title


def _is_same_entry(record: FilmRecord, film: FilmRecord) -> bool:
    """An id from an export counts only with the name that it had, since another site's ids differ."""
    is_named_so = record.title in (film.title, *film.other_titles) and record.year == film.year
    return is_named_so and not ids_conflict(record, film)


def _films_by_site_id(user: User, site_ids: set[int]) -> dict[int, FilmRecord]:
    current = identity.current_ids(site_ids)
    films = {
        int(film.outside_id): film
        for some in batches(list(current.values()))
        for film in as_records(Film.objects.matchable_for(user).filter(pk__in=some))
    }
    return {site_id: films[film_id] for site_id, film_id in current.items() if film_id in films}


def _choices_up_to(member_import: Import) -> dict[tuple[str, bool], dict[str, Finding]]:
    """The latest choices in this import and those before it.

    By key and whether the row is a film, since a series may have a film's name. Then by Letterboxd address.
    """
    rows = rows_of(member_import.user).filter(member_import__lte=member_import.pk)
    rows, naming = rows.order_by("member_import", "pk"), ("key", "is_film", "letterboxd_uri")
    rejected = defaultdict(set)
    for *named, rejected_id in rows.filter(rejected__isnull=False).values_list(*naming, "rejected"):
        rejected[tuple(named)].add(rejected_id)
    chosen = rows.filter(is_chosen=True).values_list(*naming, "film")
    film_ids = dict.fromkeys(rejected) | {tuple(named): film_id for *named, film_id in chosen}
    choices: dict[tuple[Any, Any], dict[Any, Finding]] = defaultdict(dict)
    for (key, is_film, address), film_id in film_ids.items():
        not_these = frozenset(rejected[key, is_film, address])
        choices[key, is_film][address] = Finding(film_id, rejected=not_these, is_chosen=True)
    return choices
