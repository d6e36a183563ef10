"""Which of a film's viewings is the same as one that arrives, by an import, a correction or a merge."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from recommender.formats.history import notes
from recommender.formats.history.tags import MOST_TAGS
from recommender.services.histories.diary_rules import ViewingHistory, distinct_tags

Clues = Callable[[ViewingHistory], Iterable[Hashable]]
Twins = dict[ViewingHistory, ViewingHistory]


class _Test(NamedTuple):
    """Two viewings pass if they have a clue in common."""

    of_arrival: Clues
    of_known: Clues


def join(
    arrivals: Sequence[ViewingHistory], known: Sequence[ViewingHistory], *, is_merge: bool = False
) -> None:
    """Move each arrival's statements to the known viewing that is the same, if there is one.

    In a merge, a viewing that was removed takes none in, because people remove one entry of a film
    when they have the other.
    """
    removed = [viewing for viewing in known if viewing.removal]
    in_diary = [viewing for viewing in known if not viewing.removal]
    _reunite(arrivals, known)
    waiting = [arrival for arrival in arrivals if arrival.told and not arrival.removal]
    same = _pair(waiting, in_diary if is_merge else [*in_diary, *removed])
    removed_words = defaultdict[str | None, set[str]](set)
    for viewing in [] if is_merge else removed:
        removed_words[viewing.day] |= viewing.known_paragraphs | viewing.known_tags

    redated = []
    for arrival in waiting:
        twin = same.get(arrival)
        if not arrival.by_hand and not is_merge:
            arrival.erase(twin.erased if twin else removed_words[arrival.day])
        if twin:
            day_before = twin.day
            _take_in(twin, arrival)
            if twin.day != day_before and not twin.removal:
                redated.append(twin)
    # On its corrected day, a viewing may prove to be one that another source had told of.
    taken = set(same.values())
    for viewing, other in _pair(redated, [own for own in in_diary if own not in taken]).items():
        _take_in(other, viewing)


def _reunite(arrivals: Sequence[ViewingHistory], known: Sequence[ViewingHistory]) -> None:
    parts = {(whole, bool(own.removal)): own for own in known for whole in own.wholes}
    for arrival in arrivals:
        wanted = [(whole, bool(arrival.removal)) for whole in arrival.wholes]
        if other := next((parts[own] for own in wanted if own in parts), None):
            _take_in(other, arrival)
        else:
            parts |= dict.fromkeys(wanted, arrival)


def _take_in(viewing: ViewingHistory, arrival: ViewingHistory) -> None:
    viewing.statements += arrival.statements
    arrival.statements = []


def _pair(arrivals: Sequence[ViewingHistory], known: Sequence[ViewingHistory]) -> Twins:
    """Each arrival's twin. Every arrival takes the surer tests before any takes a weaker one.

    One file's entries are different viewings, so two share a twin only if it has the words or ids of both.
    """
    twins: Twins = {}
    if arrivals and known:
        for test in _SURE_TESTS:
            _pair_by(test, arrivals, known, twins)
        for test in _SURE_TESTS:
            _share_by(test, arrivals, twins)
        for test in [*_TESTS_BY_TAG, _Test(_written_days, _identities), *_tests_by_day(known)]:
            _pair_by(test, arrivals, known, twins)
    return twins


def _pair_by(
    test: _Test, arrivals: Sequence[ViewingHistory], known: Sequence[ViewingHistory], twins: Twins
) -> None:
    taken = set(twins.values())
    by_clue = defaultdict[Hashable, deque[ViewingHistory]](deque)
    for viewing in known:
        for clue in test.of_known(viewing):
            by_clue[clue].append(viewing)
    for arrival in [own for own in arrivals if own not in twins]:
        for rivals in (by_clue[clue] for clue in test.of_arrival(arrival)):
            while rivals and rivals[0] in taken:
                rivals.popleft()
            if twin := next((own for own in rivals if own not in taken and _can_join(arrival, own)), None):
                twins[arrival] = twin
                taken.add(twin)
                break


def _share_by(test: _Test, arrivals: Sequence[ViewingHistory], twins: Twins) -> None:
    unclaimed = {clue: twin for twin in dict.fromkeys(twins.values()) for clue in test.of_known(twin)}
    for arrival in twins:
        for clue in test.of_arrival(arrival):
            unclaimed.pop(clue, None)
    for arrival in [own for own in arrivals if own not in twins]:
        found = [unclaimed.pop(clue) for clue in test.of_arrival(arrival) if clue in unclaimed]
        if found and _can_join(arrival, found[0]):
            twins[arrival] = found[0]


def _tests_by_day(known: Sequence[ViewingHistory]) -> list[_Test]:
    on_day = Counter[str | None]()
    turns = defaultdict(list)
    for viewing in known:
        for day in _days(viewing):
            turns[viewing].append((day, on_day[day]))
            on_day[day] += 1

    def day_with_room(arrival: ViewingHistory) -> list[str | None]:
        """A file's second viewing on a day is new, unless the diary has two on that day."""
        return [arrival.day] if on_day[arrival.day] > _turn(arrival) else []

    by_turn = _Test(lambda arrival: [(arrival.day, _turn(arrival))], turns.__getitem__)
    return [by_turn, _Test(day_with_room, _days)]


def _can_join(arrival: ViewingHistory, viewing: ViewingHistory) -> bool:
    is_same_entry = bool(set(_entries(arrival)) & set(viewing.identities))
    if viewing.removal:  # Words that the member has never had here are not what they removed.
        return not arrival.by_hand and (is_same_entry or arrival.known_paragraphs <= viewing.known_paragraphs)
    if is_same_entry:
        return True
    if len(distinct_tags([*viewing.tags, *arrival.tags])) > MOST_TAGS:
        return False
    if arrival.set_by_hand("day") and viewing.set_by_hand("day"):  # As when they log a film twice.
        are_notes_alike = arrival.note == viewing.note or not (arrival.note and viewing.note)
        return arrival.day == viewing.day and are_notes_alike
    return len(notes.joined([viewing.note, arrival.note])) <= notes.LONGEST_NOTE


def _identities(viewing: ViewingHistory) -> list[str]:
    return viewing.identities


def _entries(viewing: ViewingHistory) -> list[str]:
    return [viewed.entry for viewed in viewing.told if viewed.entry]


def _written_days(viewing: ViewingHistory) -> list[str]:
    """A sheet that is read again with day and month the other way round still has the same cells."""
    return [viewed.written_day for viewed in viewing.told if viewed.written_day]


def _days(viewing: ViewingHistory) -> set[str | None]:
    """Sources and old exports go on giving the day that a member has moved it from."""
    return {viewed.day for viewed in viewing.told} if viewing.set_by_hand("day") else {viewing.day}


def _days_with_words(viewing: ViewingHistory) -> list[Hashable]:
    return _with_words((viewed.day for viewed in viewing.told), viewing)


def _with_words(days: Iterable[str | None], viewing: ViewingHistory) -> list[Hashable]:
    paragraphs = sorted(viewing.known_paragraphs)
    return [(day, paragraph) for day in dict.fromkeys(days) for paragraph in paragraphs]


def _days_with_all_tags(viewing: ViewingHistory) -> list[Hashable]:
    tags = frozenset(viewing.known_tags)
    return [(day, tags) for day in sorted(_days(viewing), key=str)] if tags else []


def _days_with_a_tag(viewing: ViewingHistory) -> list[Hashable]:
    return [(day, tag) for tag in sorted(viewing.known_tags) for day in sorted(_days(viewing), key=str)]


def _turn(viewing: ViewingHistory) -> int:
    return viewing.by_sources[-1].turn if viewing.by_sources else 0


_SURE_TESTS = (
    _Test(_entries, _identities),
    _Test(lambda own: _with_words(_written_days(own), own), lambda own: _with_words(own.identities, own)),
    _Test(_days_with_words, _days_with_words),
)
# Many viewings share a tag, so tags only tell apart those of one day.
_TESTS_BY_TAG = (_Test(_days_with_all_tags, _days_with_all_tags), _Test(_days_with_a_tag, _days_with_a_tag))
