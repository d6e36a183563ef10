"""What has changed for a member lately. It is worked out as it is read, so what is undone drops out."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Count, F, Max, Q, Sum
from django.utils import timezone

from recommender.engine.lists import shelves
from recommender.formats.history.entries import LISTED
from recommender.models import Film, FilmList, ImportRow, LibraryItem, ListEntry, Mark, User
from recommender.services.catalogue import films
from recommender.services.film_lists import entries, keeping
from recommender.services.recommending import lists
from recommender.services.recommending.live_model import LiveModel
from recommender.services.recommending.profiles import profile_of

WEEK = timedelta(days=7)
# A film that reaches the catalogue longer than this after its release is not a new one.
NEW_FOR = timedelta(days=180)
MOST_NAMED = 3
MOST_LINES_OF_A_KIND = 3
MOST_ADDITIONS_READ = 2 * entries.MOST_FILMS
KINDS = ("request", "watchlist", "director", "list")


class Period(NamedTuple):
    after: datetime
    until: datetime


@dataclass
class Line:
    """One sentence of news. It names the first few of its `count` films, and `at` is the latest's time."""

    kind: str
    films: list[Film]
    count: int
    at: datetime
    director: str = ""
    film_list: FilmList | None = None
    added_by: str = ""

    @property
    def others(self) -> int:
        return self.count - len(self.films)

    @property
    def opening(self) -> str:
        """The words before the films."""
        match self.kind:
            case "request":
                return "Your request has arrived:" if self.count == 1 else "Your requests have arrived:"
            case "watchlist":
                return "From your watchlist, now in your library:"
            case "director":
                return f"New from {self.director}:"
        return f"{self.added_by} added"

    @property
    def text(self) -> str:
        names = [film.title for film in self.films] + ([f"{self.others:,} more"] if self.others else [])
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        ending = f" to {self.film_list.name}" if self.film_list else ""
        return f"{self.opening} {listed}{ending}"


def unread_period(user: User, span: timedelta = WEEK) -> Period:
    now = timezone.now()
    return Period(max(now - span, user.news_read_until or now - span), now)


def put_away(user: User, until: datetime) -> None:
    """What has happened since `until` is still news. An older page brings nothing back."""
    until = min(until, timezone.now())
    is_unread = Q(news_read_until=None) | Q(news_read_until__lt=until)
    User.objects.filter(is_unread, pk=user.pk).update(news_read_until=until)


def bring_back(user: User, after: datetime | None = None) -> None:
    """Undo putting away the news since then, or all of it."""
    is_put_away = Q(news_read_until__gt=after) if after else Q()
    User.objects.filter(is_put_away, pk=user.pk).update(news_read_until=after)


def lines_for(
    user: User,
    period: Period,
    *,
    without: Collection[int] = (),
    has_arrivals: bool = True,
    has_additions: bool = True,
) -> list[Line]:
    """Each film counts in the first line that could tell of it, and those in `without` in none.

    A caller who knows that there are no arrivals, or no additions to lists, can spare their queries.
    """
    told, lines = set(without), list[Line]()
    if has_arrivals:
        lines += _arrivals(user, period, told)
    lines += _new_films(user, period, told)
    if has_additions:
        lines += _additions(user, period, told)
    return lines


def _arrivals(user: User, period: Period, told: set[int]) -> Iterator[Line]:
    watchlist = user.marks.filter(kind=Mark.Kind.WATCHLIST).values("film")
    # A merge can show that a copy which seemed new is of a film that they had all along.
    older_copies = user.library.exclude(film=None).exclude(arrived_at__gt=period.after)
    arrived = user.library.filter(
        Q(awaited_as=LibraryItem.Awaited.REQUEST)
        | Q(awaited_as=LibraryItem.Awaited.WATCHLIST, film__in=watchlist),
        _is_open_to(user),
        user.within_age_limit("film"),
        arrived_at__gt=period.after,
        arrived_at__lte=period.until,
        film__isnull=False,
    ).exclude(film__in=older_copies.values("film"))
    rows = list(arrived.order_by("-arrived_at", "pk").values_list("film", "awaited_as", "arrived_at"))
    for kind in LibraryItem.Awaited.values:
        times = {pk: at for pk, awaited_as, at in rows if awaited_as == kind and at and pk not in told}
        yield from _line_of(kind, times, told)


def _new_films(user: User, period: Period, told: set[int]) -> Iterator[Line]:
    _, recent = lists.cached_for(user, "new-films", None, lambda served: _by_loved_directors(user, served))
    by_director: dict[str, dict[int, datetime]] = {}
    for stored_time, film_id, director in recent:
        at = datetime.fromisoformat(stored_time)
        if period.after < at <= period.until and film_id not in told:
            by_director.setdefault(director, {})[film_id] = at
    for director, times in list(by_director.items())[:MOST_LINES_OF_A_KIND]:
        yield from _line_of("director", times, told, director)


def _by_loved_directors(user: User, served: LiveModel) -> list[tuple[str, int, str]]:
    """Latest first. A film is news when it comes out, or when it reaches the catalogue if that is later."""
    since = timezone.localdate() - NEW_FOR
    directors = shelves.released_by_loved_directors(served.recommender, profile_of(user), since)
    recent = []
    for film in films.by_id(directors).values():
        released_at = film.released and datetime.combine(film.released, time(), UTC)
        if times := [at for at in (released_at, film.catalogued_at) if at]:
            recent.append((max(times).isoformat(), film.pk, directors[film.pk]))
    return sorted(recent, reverse=True)


def _line_of(kind: str, times: dict[int, datetime], told: set[int], director: str = "") -> Iterator[Line]:
    """The line for these films, if there are any. They then count as told."""
    told.update(times)
    first_ids = list(times)[:MOST_NAMED]
    if named := list(films.by_id(first_ids).values()):
        yield Line(kind, named, len(times), max(times.values()), director)


def _additions(user: User, period: Period, told: set[int]) -> Iterator[Line]:
    """One line for all that one companion added to one list."""
    is_added = ~Q(added_by=user) & Q(
        film_list__in=keeping.lists_of(user).values("pk"),
        film_list__group__members=F("added_by"),
        added_at__gt=period.after,
        added_at__lte=period.until,
    )
    # An import can add thousands, and For you would go through them at every visit for a week.
    by_adder = ListEntry.objects.filter(is_added).values_list("film_list", "added_by")
    state = sorted(by_adder.annotate(Count("pk"), Max("added_at"), Sum("film"))), sorted(told)
    _, found = lists.cached_for(user, "additions", state, lambda served: _untold(user, is_added, told))
    summaries = {entry_id: (first_ids, count) for entry_id, first_ids, count in found}
    latest = ListEntry.objects.filter(pk__in=summaries).select_related("film_list", "added_by")
    for entry in latest.order_by("-added_at", "-pk"):
        first_ids, count = summaries[entry.pk]
        if named := list(films.by_id(first_ids).values()):
            companion = str(entry.added_by)
            yield Line("list", named, count, entry.added_at, film_list=entry.film_list, added_by=companion)


def _untold(user: User, is_added: Q, told: set[int]) -> list[tuple[int, list[int], int]]:
    """For each line, its latest entry, its first films in the order of their list, and how many it has."""
    latest_first = entries.shown_to(user).filter(is_added, _is_open_to(user)).order_by("-added_at", "-pk")
    rows = latest_first.values_list("pk", "film_list", "added_by", "film", "position", named=True)
    by_list_and_companion = defaultdict(list)
    for row in rows[:MOST_ADDITIONS_READ]:
        by_list_and_companion[row.film_list, row.added_by].append(row)
    lines = list[tuple[int, list[int], int]]()
    for own in by_list_and_companion.values():
        untold = [row for row in own if row.film not in told]
        if untold and len(lines) < MOST_LINES_OF_A_KIND:
            firsts = sorted(untold, key=attrgetter("position"))[:MOST_NAMED]
            lines.append((untold[0].pk, [row.film for row in firsts], len(untold)))
            told.update(row.film for row in untold)
    return lines


def _is_open_to(user: User) -> Q:
    """A condition on rows with a film: the member has not rated, seen or dismissed it, under any name."""
    unsettled_rows = ImportRow.objects.filter(member_import__user=user, outcome="ambiguous")
    candidates = ImportRow.candidates.through.objects.filter(
        importrow__in=unsettled_rows.exclude(status__in=[Mark.Kind.WATCHLIST, LISTED])
    )
    known = (
        user.ratings.values("film"),
        user.marks.exclude(kind=Mark.Kind.WATCHLIST).values("film"),
        user.twin_questions.filter(is_denied=False).values("twin"),
        candidates.values("film"),
    )
    return Q(*(~Q(film__in=film_ids) for film_ids in known))
