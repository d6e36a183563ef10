from datetime import date

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender.models import User
from recommender.services import groups
from recommender.services.accounts import tokens
from recommender.services.histories import diary, marks, ratings
from recommender.services.recommending import offers
from tests.support.fixtures import add_films, import_text, make_member

PATHS = [
    *(
        "/for-you/?n={n}",
        "/welcome/",
        "/films/?q={q}",
        "/my/ratings/",
        "/my/watchlist/?sort=best",
        "/my/taste/",
        "/my/diary/",
        "/api/v1/me/diary/",
        "/films/?sort=best&unseen=on",
    ),
    *(
        "/my/imports/",
        "/my/imports/{member_import}/",
        "/my/imports/{member_import}/?outcome=imported",
        "/my/export/recsite/",
    ),
    *("/tonight/", "/my/resting/", "/account/preferences/", "/api/v1/me/resting/", "/api/v1/me/tonight/"),
    *("/together/", "/account/", "/films/{film}/", "/films/{film}/why/", "/admin/status/"),
    *(f"/admin/recommender/{table}/" for table in ("user", "rating", "film", "apitoken", "modelbuild")),
    *(
        f"/api/v1/me/{rows}/"
        for rows in ("ratings", "watchlist", "imports", "imports/{member_import}/rows", "groups")
    ),
    *(
        "/api/v1/me/recommendations/?n={n}",
        "/api/v1/movies/?search={q}",
        "/api/v1/movies/{film}/similar/?n={n}",
    ),
]


def test_no_pages_query_count_grows_with_its_rows(signed_in, ada, films):
    User.objects.filter(pk=ada.pk).update(is_staff=True)
    unused = iter(films.values())

    def counts_with(more, n, q):
        rows = ""
        for _ in range(more):
            film = next(unused)
            ratings.rate(ada, next(unused), 4)
            marks.set_mark(ada, next(unused), "watchlist")
            marks.rest(ada, film)
            ada.offers.get_or_create(film=film)
            diary.log(ada, film, date(2020, 1, 2), "Fine.")
            tokens.create_token(make_member(f"m{film.pk}"))
            groups.start_group(ada)
            add_films(*[(f"Twin {film.pk}", 2000)] * 2)
            rows += f"{film.title},{film.year},4.5\nTwin {film.pk},2000,4.5\n"
        member_import, counts = import_text(ada, f"Title,Year,Rating\n{rows}"), {}
        for path in PATHS:
            address = path.format(n=n, q=q, member_import=member_import.pk, film=films["Romance O"].pk)
            signed_in.get(address)
            caches["lists"].clear()
            caches["default"].clear()
            with CaptureQueriesContext(connection) as queries:
                assert signed_in.get(address).status_code == 200
            counts[path] = len(queries)
        return counts

    few, many = counts_with(2, 10, "horror b"), counts_with(8, 20, "horror")
    assert {path: count for path, count in many.items() if count > few[path]} == {}


@pytest.mark.parametrize(
    ("path", "when_cached", "after_a_rating"),
    [("/api/v1/me/recommendations/", 1, 3), ("/for-you/", 8, 12)],
)
def test_a_list_takes_few_queries(signed_in, ada, films, path, when_cached, after_a_rating, monkeypatch):
    headers = {"Authorization": f"Token {tokens.create_token(ada)}"} if "api" in path else {}

    def queries_for_a_visit():
        with CaptureQueriesContext(connection) as queries:
            assert signed_in.get(path, headers=headers).status_code == 200
        return len(queries)

    def record_and_count(*given, record=offers.record):
        with CaptureQueriesContext(connection) as queries:
            record(*given)
        for_new_picks[:] = [query["sql"] for query in queries]

    for_new_picks = []
    monkeypatch.setattr(offers, "record", record_and_count)
    ratings.rate(ada, films["Horror A"], 5)
    queries_for_a_visit()
    ratings.rate(ada, films["Horror B"], 5)
    assert queries_for_a_visit() - len(for_new_picks) <= after_a_rating
    assert len([sql for sql in for_new_picks if "SAVEPOINT" not in sql]) <= 6
    assert queries_for_a_visit() <= when_cached


def test_a_rating_takes_few_queries(client, ada, films):
    headers = {"Authorization": f"Token {tokens.create_token(ada)}"}
    path = f"/api/v1/me/ratings/{films['Horror A'].pk}/"
    with CaptureQueriesContext(connection) as queries:
        assert client.put(path, {"rating": 4}, "application/json", headers=headers).status_code < 300
    assert len([query for query in queries if "SAVEPOINT" not in query["sql"]]) <= 10
