"""Nobody blocks anybody, and nothing that was acknowledged is lost."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

from django.db import connection
from django.test import Client

from recommender.models import Film, Import
from recommender.services import imports
from recommender.services.catalogue.films import delete_films
from recommender.services.duplicates import merges
from recommender.services.histories import marks, ratings
from recommender.services.imports import importer
from recommender.services.operations import status
from tests.support.fixtures import add_films, import_text, make_member, stars_of
from tests.support.letterboxd_lists import list_file, zip_of

SHEET = "Title,Year,Stars out of 5\n"


def at_once(*calls):
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def test_a_merge_loses_no_write_that_lands_while_it_runs(transactional_db, monkeypatch):
    keeper, duplicate = add_films(("Heat", 1995), ("Heat", 1995))
    members = [make_member(f"m{n}") for n in range(12)]
    for member in members:
        ratings.rate(member, keeper, 1)
        ratings.rate(member, duplicate, 2)
    is_merging, move = Event(), merges.standings.move
    monkeypatch.setattr(merges.standings, "move", lambda *a, **k: (is_merging.set(), move(*a, **k)))

    def change(number):
        assert is_merging.wait(30)
        member, film = members[number], (keeper, duplicate)[number % 2]
        return ratings.rate(member, film, 5) if number < 6 else ratings.unrate(member, film)

    twice = [lambda: merges.merge_films(keeper, [duplicate])] * 2
    results = at_once(*twice, *(lambda n=n: change(n) for n in range(12)))
    assert sorted(results[:2]) == [0, 1]
    assert [stars_of(member) for member in members] == [{"Heat": 5}] * 6 + [{}] * 6


def test_settling_during_an_undo_and_reading_during_a_deletion_break_nothing(transactional_db):
    ada = make_member("ada")
    first, second = browser_of(ada), browser_of(ada)
    for year in range(1990, 1994):
        emma, _ = add_films(("Emma", year * 2 - 2000), ("Emma", year * 2 - 2000))
        member_import = import_text(ada, SHEET + f"Emma,{emma.year},4")
        row = member_import.rows.get()
        replies = at_once(
            lambda row=row, emma=emma: first.post(f"/my/imports/rows/{row.pk}/settle/", {"film": emma.pk}),
            lambda member_import=member_import: second.post(f"/my/imports/{member_import.pk}/undo/"),
        )
        replies += at_once(
            lambda emma=emma: first.get(f"/films/{emma.pk}/"),
            lambda emma=emma: second.post(f"/films/{emma.pk}/mark/", {"mark": "seen"}),
            lambda emma=emma: delete_films(Film.objects.filter(pk=emma.pk)),
        )[:2]
        assert {reply.status_code for reply in replies} <= {200, 302, 404}
        assert not ada.statements.exists()


def test_a_film_deleted_after_it_was_added_can_be_added_again(ada):
    imports.add_row_film(import_text(ada, SHEET + "Ferry,2025,4").rows.get())
    delete_films(Film.objects.all())
    imports.add_missing(ada)
    imports.run_pending()
    assert (stars_of(ada), imports.has_work()) == ({"Ferry": 4}, False)


def test_a_failing_import_holds_up_no_other_and_shows_on_the_status_page(ada, films, monkeypatch):
    bo, assign = make_member("bo"), importer.assign
    monkeypatch.setattr(importer, "assign", lambda user, rows: 1 / 0 if user == ada else assign(user, rows))
    imports.start(ada, (SHEET + "Horror A,1960,4").encode(), "mine.csv")
    import_text(bo, SHEET + "Horror A,1960,4")
    assert (ada.imports.get().state, imports.has_work()) == ("failed", False)
    assert "0 in progress, 1 failed" in [check.state for check in status.checks() if check.advice]


def test_a_long_import_takes_turns_with_other_members(transactional_db, monkeypatch):
    ada, bo = make_member("ada"), make_member("bo")
    (heat,) = add_films(("Heat", 1995))
    import_text(ada, SHEET + "".join(f"Sequel {n},2025,3\n" for n in range(40)))
    monkeypatch.setattr(importer, "ROWS_A_TURN", 4)
    steps_of, rated_meanwhile = importer.steps_of, []

    def watched_steps(member_import, turns):
        for _ in steps_of(member_import, turns):
            if ada.ratings.count() == 4 and not bo.imports.exists():
                at_once(lambda: marks.set_mark(bo, heat, "watchlist"))  # It would wait, were a lock held.
                imports.start(bo, (SHEET + "Heat,1995,4").encode(), "mine.csv")
            yield
        rated_meanwhile.append((member_import.user, ada.ratings.count()))

    monkeypatch.setattr(importer, "steps_of", watched_steps)
    imports.add_missing(ada)
    imports.run_pending()
    (first_done, part), last = rated_meanwhile
    assert (first_done, part < 40, last) == (bo, True, (ada, 40))
    assert set(Import.objects.values_list("state", flat=True)) == {"done"}


def test_two_uploads_of_one_list_at_once_make_one_list(transactional_db):
    add_films(("Heat", 1995))
    ada, data = make_member("ada"), zip_of({"lists/best.csv": list_file("Best", [("Heat", 1995)])})
    at_once(*[lambda: imports.start(ada, data, "export.zip")] * 2)
    imports.run_pending()
    assert ada.film_lists.get().entries.get().film.title == "Heat"
