"""The films on a list. Whoever can see it may add one. Its owner orders them, and may remove any."""

from collections.abc import Iterable

import numpy as np
from django.db.models import Exists, F, Max, OuterRef, QuerySet
from django.utils import timezone

from recommender.models import Film, FilmList, ImportedEntry, ListEntry, User
from recommender.services.base import changes, reading
from recommender.services.catalogue import films, live_films
from recommender.services.errors import Refusal
from recommender.services.film_lists.keeping import changing
from recommender.services.histories.diary_rules import UNDO_TIME

MOST_FILMS = 10_000


def shown_to(user: User) -> QuerySet[ListEntry]:
    """Any list's entries, in order, less the films that this member may not see."""
    is_visible = Exists(Film.objects.visible_to(user).filter(pk=OuterRef("film")))
    return ListEntry.objects.filter(is_visible).order_by("position", "pk")


def shown_on(user: User, lists: Iterable[FilmList]) -> QuerySet[ListEntry]:
    """The same for these lists. Most hold only listed films, and for those the rule is much quicker."""
    list_ids = tuple(film_list.pk for film_list in lists)
    entries = ListEntry.objects.filter(film_list__in=list_ids)
    unlisted = entries.exclude(film__status=Film.Status.LISTED)
    if reading.once(("has unlisted films", list_ids), unlisted.exists):
        return shown_to(user).filter(film_list__in=list_ids)
    return entries.filter(user.within_age_limit("film")).order_by("position", "pk")


def entries_of(user: User, film_list: FilmList) -> QuerySet[ListEntry]:
    return shown_on(user, [film_list])


def all_film_ids_on(film_list: FilmList) -> list[int]:
    """In order, whoever may see them."""
    film_ids = film_list.entries.order_by("position", "pk").values_list("film", flat=True)
    return reading.once(("films on a list", film_list.pk), lambda: list(film_ids))


def film_ids_of(user: User, film_list: FilmList) -> list[int]:
    """In order. The catalogue's arrays tell sooner than the database that a member may see them all."""
    film_ids = all_film_ids_on(film_list)
    catalogue = live_films.at(changes.stamps_for(user).catalogue).catalogue
    listed_count = np.count_nonzero(catalogue.among(film_ids) & catalogue.listed)
    if user.age_limit is None and listed_count == len(film_ids):
        return film_ids
    return list(entries_of(user, film_list).values_list("film", flat=True))


def places_on(user: User, film_list: FilmList) -> dict[int, int]:
    """Each film's place, from 1, by its id and in the list's order."""
    return {film_id: place for place, film_id in enumerate(film_ids_of(user, film_list), start=1)}


def may_remove(user: User, film_list: FilmList, adder_id: int | None) -> bool:
    return user.pk in (film_list.owner_id, adder_id)


def add_film(user: User, list_id: int, film: Film) -> bool:
    """At the end. Returns whether it was not there yet."""
    with changing(user, list_id) as film_list:
        film_id = films.current_id(film.pk)
        if film_list.entries.filter(film=film_id).exists():
            return False
        _check_room(film_list)
        _erase_notes(ListEntry.everything.filter(film_list=film_list, film=film_id))
        fresh = {"added_by": user, "added_at": timezone.now(), "removed_at": None}
        ListEntry.everything.update_or_create(
            film_list=film_list, film_id=film_id, defaults=fresh | {"position": next_position(film_list)}
        )
        return True


def remove_film(user: User, list_id: int, film: Film, *, can_undo: bool = True) -> bool:
    """Returns whether it was there. Its note is erased as soon as there is no Undo."""
    with changing(user, list_id) as film_list:
        entry = film_list.entries.filter(film=films.current_id(film.pk)).first()
        if entry:
            _check_is_theirs(user, film_list, entry)
            entry.removed_at = timezone.now()
            if not can_undo:
                entry.removed_at -= UNDO_TIME
                _erase_notes(film_list.entries.filter(pk=entry.pk))
            entry.save(update_fields=["removed_at"])
        return entry is not None


def put_back(user: User, list_id: int, film: Film) -> None:
    """Undo a removal: the film has its place and its note again."""
    with changing(user, list_id) as film_list:
        entry = ListEntry.everything.filter(film_list=film_list, film=films.current_id(film.pk)).first()
        if not entry or (entry.removed_at and entry.removed_at <= timezone.now() - UNDO_TIME):
            raise Refusal("There is nothing left to undo. You can add the film again.")
        if entry.removed_at:
            _check_is_theirs(user, film_list, entry)
            _check_room(film_list)
            entry.removed_at = None
            entry.save(update_fields=["removed_at"])


def move_film(user: User, list_id: int, film: Film, place: int) -> None:
    """To this place, from 1, among the films that they see. A place beyond either end is that end."""
    with changing(user, list_id, as_owner=True) as film_list:
        entries = entries_of(user, film_list)
        entry = entries.get(film=films.current_id(film.pk))
        place = min(max(place, 1), entries.count())
        there = entries[place - 1]
        others = ListEntry.everything.filter(film_list=film_list)
        if there.position < entry.position:
            others.filter(position__range=(there.position, entry.position)).update(position=F("position") + 1)
        else:
            others.filter(position__range=(entry.position, there.position)).update(position=F("position") - 1)
        others.filter(pk=entry.pk).update(position=there.position)


def next_position(film_list: FilmList) -> int:
    return (
        ListEntry.everything.filter(film_list=film_list).aggregate(last=Max("position", default=0))["last"]
        + 1
    )


def erase_removed_notes() -> None:
    """Those of the entries whose removal can no longer be undone."""
    _erase_notes(ListEntry.everything.filter(removed_at__lte=timezone.now() - UNDO_TIME))


def _erase_notes(entries: QuerySet[ListEntry]) -> None:
    """The imports that brought a note hold copies of it, which go too."""
    for pk, list_id, film_id in entries.exclude(note="").values_list("pk", "film_list", "film"):
        ImportedEntry.objects.filter(imported_list__film_list=list_id, film=film_id).update(note="")
        entries.filter(pk=pk).update(note="")


def _check_is_theirs(user: User, film_list: FilmList, entry: ListEntry) -> None:
    if not may_remove(user, film_list, entry.added_by_id):
        raise Refusal("Only the list's owner, or whoever added a film, can take it off.")


def _check_room(film_list: FilmList) -> None:
    if film_list.entries.count() >= MOST_FILMS:
        raise Refusal(f"A list holds up to {MOST_FILMS:,} films.")
