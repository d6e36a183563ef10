import logging

import pytest

from recommender.models import Notice, User
from recommender.services import groups
from recommender.services.accounts import members, tokens
from recommender.services.base.secrets import new_secret
from recommender.services.histories import marks, ratings
from recommender.services.recommending import builds
from recsite.logs import WithoutSecrets
from tests.support.fixtures import add_films, edit_film, import_text

MARKUP = '"><script>alert(1)</script>'


def test_markup_stays_text_on_every_page(client, ada, films):
    User.objects.filter(pk=ada.pk).update(username=MARKUP, is_staff=True, is_superuser=True)
    for film in films.values():
        edit_film(film, title=film.title + MARKUP, other_titles=[MARKUP], genres=[MARKUP])
    twins = add_films((MARKUP, 2000), (MARKUP, 2000))
    builds.rebuild()
    film = films["Horror A"]
    ratings.rate(ada, film, 5)
    rating = ada.ratings.get()
    marks.set_mark(ada, films["Horror B"], "watchlist")
    tokens.create_token(ada, MARKUP)
    group = groups.start_group(ada, MARKUP)
    member_import = import_text(
        ada, f"Title;Year;Rating\nx{MARKUP};2000;4.5\nx{MARKUP};1900;4.5\nx;1;x{MARKUP}", MARKUP
    )
    Notice.objects.create(kind="error", text=MARKUP)
    client.force_login(ada)
    paths = [
        *(
            "/for-you/",
            "/welcome/",
            "/films/",
            f"/films/?q={MARKUP}zz",
            f"/films/{film.pk}/",
            f"/films/add/?title={MARKUP}",
        ),
        *(
            f"/films/{films['Horror B'].pk}/why/",
            "/my/ratings/",
            "/my/watchlist/",
            "/my/taste/",
            "/my/imports/",
            "/account/",
        ),
        *(f"/my/imports/{member_import.pk}/?outcome={row.outcome}" for row in member_import.rows.all()),
        *(
            f"/my/imports/rows/{member_import.rows.earliest('pk').pk}/",
            "/together/",
            f"/together/{group.pk}/",
            "/admin/status/",
        ),
        *(f"/admin/recommender/{table}/" for table in ("film", "user", "rating", "apitoken")),
        *(f"/admin/recommender/film/{film.pk}/delete/", f"/admin/recommender/rating/{rating.pk}/change/"),
    ]
    pages = {path: client.get(path).text for path in paths}
    pages["merge"] = client.post(
        "/admin/recommender/film/", {"action": "merge", "_selected_action": [f.pk for f in twins]}
    ).text
    pages["toast"] = client.post(f"/films/{film.pk}/rate/", {"rating": "3"}, follow=True).text
    for path, page in pages.items():
        assert "&lt;script&gt;" in page, path
        assert "<script>alert" not in page, path


def test_secrets_are_taken_out_of_the_log(ada):
    token, reset = new_secret(), members.reset_path(ada)
    try:
        raise ValueError(f"postgres://me:hunter2@db/site {token}")
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "Failed: %s", "args": (reset,), "exc_info": (ValueError, error, None)}
        )
    WithoutSecrets().filter(record)
    line = logging.Formatter().format(record)
    assert "Failed: /reset/***" in line
    assert not any(secret in line for secret in (token, "hunter2", reset))


def test_one_setting_makes_the_deployment_check_clean(site):
    assert "W004" in site.run("check", "--deploy").stderr
    site.run("check", "--deploy", "--fail-level", "WARNING", RECSITE_HTTPS_PROXY="true")


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_a_forged_forwarded_for_does_not_reset_the_sign_up_throttle(client, db, settings, behind_proxy):
    settings.SIGNUP, settings.BEHIND_HTTPS_PROXY = "open", behind_proxy
    statuses = [
        client.post("/sign-up/", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 198.51.100.1").status_code
        for n in range(31)
    ]
    assert statuses == [200] * 30 + [429]
