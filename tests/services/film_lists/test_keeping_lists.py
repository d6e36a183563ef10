"""Who may see and change a list, and what becomes of it when people go."""

from datetime import timedelta
from itertools import product

import pytest
from django.db.models import F

from recommender.models import Film, FilmList, ImportedEntry, ListEntry, User
from recommender.services import groups
from recommender.services.accounts import members
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries, keeping
from recommender.services.film_lists.progress import Progress, progress_of
from recommender.services.histories import marks, ratings
from recommender.services.histories.diary_rules import UNDO_TIME
from tests.support.fixtures import import_text, make_member
from tests.support.household import group_of
from tests.support.letterboxd_lists import list_file
from tests.support.lists_of_films import list_of, titles_on


def adders_of(film_list):
    return list(film_list.entries.order_by("position").values_list("added_by__username", flat=True))


def test_every_move_lands_on_its_place_past_a_removed_film(ada, abcd):
    film_list = list_of(ada, abcd)
    entries.remove_film(ada, film_list.pk, abcd.pop(1))
    expected = ["A", "C", "D"]
    for film, place in product(abcd, (3, 1, 2, 2, 0, 10**30)):
        entries.move_film(ada, film_list.pk, film, place)
        expected.remove(film.title)
        expected.insert(min(max(place, 1), 3) - 1, film.title)
        assert titles_on(film_list) == expected


def test_undo_gives_back_the_place_and_note_until_the_note_is_erased(ada, abcd):
    film_list, film = list_of(ada, abcd), abcd[1]
    film_list.entries.filter(film=film).update(note="Best of all")
    assert [entries.remove_film(ada, film_list.pk, film) for _ in range(2)] == [True, False]
    entries.erase_removed_notes()
    for _ in range(2):
        entries.put_back(ada, film_list.pk, film)
    assert (titles_on(film_list), film_list.entries.get(film=film).note) == ([*"ABCD"], "Best of all")

    entries.remove_film(ada, film_list.pk, film)
    ListEntry.everything.update(removed_at=F("removed_at") - UNDO_TIME - timedelta(seconds=1))
    entries.erase_removed_notes()
    assert not ListEntry.everything.exclude(note="").exists()
    with pytest.raises(Refusal, match="nothing left to undo"):
        entries.put_back(ada, film_list.pk, film)
    assert [entries.add_film(ada, film_list.pk, film) for _ in range(2)] == [True, False]
    assert titles_on(film_list) == [*"ACDB"]


def test_an_erased_note_leaves_no_copy_with_its_import(ada, abcd):
    import_text(ada, list_file("Best", [(title, 2000, f"On {title}") for title in "ABCD"]), unrated="list")
    a, b, c, _ = abcd
    list_id = ada.film_lists.get().pk
    entries.remove_film(ada, list_id, a)
    ListEntry.everything.update(removed_at=F("removed_at") - UNDO_TIME)
    entries.erase_removed_notes()
    entries.remove_film(ada, list_id, b, can_undo=False)
    entries.remove_film(ada, list_id, c)
    entries.add_film(ada, list_id, c)
    for rows in (ListEntry.everything, ImportedEntry.objects):
        assert list(rows.exclude(note="").values_list("note", flat=True)) == ["On D"]


def test_a_companion_adds_and_takes_back_but_does_no_more(shared, ben, abcd):
    a, _, c, d = abcd
    for film in (a, c, d):
        entries.add_film(ben, shared.pk, film)
    entries.remove_film(ben, shared.pk, d)
    for attempt in (
        lambda: entries.remove_film(ben, shared.pk, a),
        lambda: entries.move_film(ben, shared.pk, c, 1),
        lambda: keeping.change_list(ben, shared.pk, name="Mine"),
        lambda: keeping.delete_list(ben, shared.pk),
    ):
        with pytest.raises(Refusal, match="owner"):
            attempt()
    assert (titles_on(shared), adders_of(shared)) == ([*"ABC"], ["ada", "ada", "ben"])


@pytest.mark.parametrize("ending", ["made private", "owner leaves", "owner is removed", "group is deleted"])
def test_when_sharing_ends_the_owner_keeps_it_all_and_the_others_are_shut_out(shared, ada, ben, abcd, ending):
    entries.add_film(ben, shared.pk, abcd[2])
    {
        "made private": lambda: keeping.change_list(ada, shared.pk, group=None),
        "owner leaves": lambda: groups.leave(ada, shared.group),
        "owner is removed": lambda: groups.remove_member(ben, shared.group, "ada"),
        "group is deleted": shared.group.delete,
    }[ending]()
    assert not keeping.lists_of(ben).exists()
    for write, film in ((entries.add_film, abcd[3]), (entries.remove_film, abcd[2])):
        with pytest.raises(FilmList.DoesNotExist):
            write(ben, shared.pk, film)
    assert (keeping.lists_of(ada).get().group, titles_on(shared)) == (None, [*"ABC"])


def test_only_those_in_the_lists_group_are_named(shared, ada, ben, api, abcd):
    def named(group):
        keeping.change_list(ada, shared.pk, group=group)
        return [row["added_by"] for row in api.get(f"/api/v1/me/lists/{shared.pk}/movies/").json()["results"]]

    entries.add_film(ben, shared.pk, abcd[2])
    assert named(None) == [None, None, None]
    assert named(group_of(ada)) == ["ada", "ada", None]
    assert named(shared.group) == ["ada", "ada", "ben"]
    User.objects.filter(pk=ben.pk).update(is_active=False)
    assert named(shared.group) == ["ada", "ada", None]
    with pytest.raises(Refusal, match="a group that you are in"):
        named(group_of(ben))


def test_a_list_goes_with_its_owner_and_outlasts_an_adder(shared, ada, ben, abcd):
    cy = make_member("cy")
    groups.join(cy, shared.group.link)
    entries.add_film(cy, shared.pk, abcd[2])
    members.delete_account(cy)
    assert (titles_on(shared, ben), adders_of(shared)) == ([*"ABC"], ["ada", "ada", None])
    entries.remove_film(ada, shared.pk, abcd[0])
    User.objects.filter(pk=ada.pk).update(is_active=False)
    assert not keeping.lists_of(ben).exists()
    members.delete_account(ada)
    assert (FilmList.objects.count(), ListEntry.everything.count()) == (0, 0)


def test_each_counts_only_what_they_may_see_and_have_seen(shared, ada, ben, abcd, django_assert_num_queries):
    a, b, c, own = abcd
    Film.objects.filter(pk=own.pk).update(status=Film.Status.PROPOSED)
    own.added_by.add(ada)
    Film.objects.filter(pk=a.pk).update(age=6)
    for film in (c, own):
        entries.add_film(ada, shared.pk, film)
    ratings.rate(ada, a, 4)
    marks.set_mark(ada, a, "liked")
    marks.set_mark(ada, b, "seen")
    marks.set_mark(ada, c, "watchlist")
    marks.set_mark(ben, b, "seen")
    empty = list_of(ada, [])
    with django_assert_num_queries(2):
        assert progress_of(ada, [shared, empty]) == {shared.pk: Progress(4, 2), empty.pk: Progress(0, 0)}
    assert (progress_of(ben, [shared])[shared.pk], titles_on(shared, ben)) == (Progress(3, 1), [*"ABC"])
    ben.age_limit = 8
    assert (progress_of(ben, [shared])[shared.pk], titles_on(shared, ben)) == (Progress(1, 0), ["A"])


def test_the_limits(ada, abcd, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_LISTS", 1)
    monkeypatch.setattr(entries, "MOST_FILMS", 2)
    a, b, c, _ = abcd
    film_list = list_of(ada, [a, b])
    with pytest.raises(Refusal, match="Delete one first"):
        keeping.make_list(ada, "Another")
    assert not entries.add_film(ada, film_list.pk, a)
    entries.remove_film(ada, film_list.pk, a)
    entries.add_film(ada, film_list.pk, c)
    for write in (entries.add_film, entries.put_back):
        with pytest.raises(Refusal, match="up to 2 films"):
            write(ada, film_list.pk, a)


def test_text_is_made_storable_or_refused(ada):
    film_list = keeping.make_list(ada, "A\0b\ud800c\n", "One\r\nTwo\0")
    assert FilmList.objects.values_list("name", "description").get() == ("A b c", "One\nTwo")
    for field, text in (("name", " \0"), ("name", "x" * 201), ("description", "x" * 20_001)):
        with pytest.raises(Refusal) as refusal:
            keeping.change_list(ada, film_list.pk, **{field: text})
        assert refusal.value.field == field
