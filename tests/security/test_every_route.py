"""Every URL and method, as a visitor, another member and staff. A route without a rule here fails."""

import re
from datetime import date

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver

from recommender.formats.records import FilmRecord
from recommender.models import Film, Group
from recommender.services import clients, groups
from recommender.services.accounts import members, tokens
from recommender.services.film_lists import keeping
from recommender.services.histories import diary, ratings
from tests.support.fixtures import add_films, export_text, import_text, make_member
from tests.support.routes import METHODS, routes

# The first that matches counts. `owner` routes name something of one member's, which even staff cannot use.
RULES = [
    ("anyone", r"|films/|films/<int:film_id>/|how-it-works/|sign-(in|out)/|sign-up/(<invitation>/)?"),
    (
        "anyone",
        r"reset/(<uidb64>/<token>/)?|admin/login/|api/(schema|docs)/|api/v1/(tokens|feeds/<str:secret>)/",
    ),
    ("anyone", r"films/(suggestions|<int:film_id>/(poster|similar))/"),
    ("owner", r"api/v1/me/lists/<int:list_id>/export/"),
    ("owner", r"(api/v1/me|my)/imports/(rows/)?<int:\w+>/.*|(api/v1/me/groups|together)/<int:\w+>/.*"),
    ("owner", r"(api/v1/me|my)/diary/<int:viewing_id>/(remove/)?"),
    ("owner", r"my/lists/<int:list_id>/.*"),
    ("member", r"my/lists/|films/<int:film_id>/lists/"),
    ("member", r"(api/v1/me|my)/diary/|films/<int:film_id>/log/"),
    (
        "member",
        r"welcome/|for-you/(method/)?|films/add/|films/<int:film_id>/(why|rate|mark|skip|skip/undo|correct)/",
    ),
    (
        "member",
        r"my/(undo/<int:statement_id>|twins/<int:question_id>)/",
    ),
    (
        "member",
        r"(api/v1/me|my)/(liked|resting)/(<int:movie_id>/)?|api/v1/me/(ask|shelves|tonight|preferences)/",
    ),
    ("member", r"tonight/|films/<int:film_id>/rest/(end/)?|account/preferences/(save/)?"),
    ("member", r"my/(ratings|seen|watchlist|dismissed|taste|imports|imports/add-missing|export/<layout>)/"),
    ("member", r"together/(start/|join/<link>/accept/)?"),
    ("anyone", r"together/join/<link>/|people/|series/"),
    ("member", r"account/((email|password|feed|delete|tokens/<int:token_id>/revoke)/)?"),
    ("member", r"api/v1/me/((ratings|seen|watchlist|dismissed)/(<int:movie_id>/)?|recommendations/(new/)?)?"),
    (
        "member",
        r"api/v1/me/(taste|imports|imports/add-missing|export|groups|groups/join|feed|delete)/",
    ),
    ("member", r"api/v1/me/movies/(<int:movie_id>/)?"),
    ("member", r"api/v1/me/lists/"),
    ("owner", r"api/v1/me/lists/<int:list_id>/.*"),
    ("member", r"api/v1/(recommendations/|movies/(<int:movie_id>/(similar/)?)?)"),
    ("anyone", r"sign-in/provider/((callback|sign-up)/)?"),
    ("member", r"account/provider/(link|unlink|confirm)/"),
    ("member", r"account/connections/((server|plex|letterboxd)/)?|films/<int:film_id>/request/"),
    ("member", r"api/v1/me/connections/((server|plex|letterboxd)/sync/)?"),
    ("anyone", r"sign-up/administrator/<secret>/"),
    ("member", r"for-you/(news/(put-away|bring-back)/|passes/<int:viewing_id>/(undo/)?)|account/mail/"),
    ("member", r"api/v1/me/(news|unrated)/"),
    ("owner", r"api/v1/me/diary/<int:viewing_id>/pass/"),
    ("anyone", r"mail/(confirm|stop)/<secret>/"),
    ("staff", r"setup/"),
    ("staff", r"admin/.*|api/v1/(datasets|users)/.*"),
]
PRIVATE = ["Secret token name", "Secret file.csv", "Secret group", "ada@example.org"]
# A rating shows as its stars, or as its film where nothing else would list that film.
PRIVATE += ['"rating":4.5', "Secret film", "Secret note", "Secret list"]


def rule_for(route):
    found = [rule for rule, pattern in RULES if re.fullmatch(pattern, route)]
    assert found, f"Say in RULES who may use {route!r}."
    return found[0]


@pytest.fixture
def parameters(ada, films):
    """Ada's things, for the addresses."""
    members.set_email(ada, PRIVATE[3])
    tokens.create_token(ada, PRIVATE[0])
    film, group = films["Horror A"], groups.start_group(ada, PRIVATE[2])
    member_import = import_text(ada, "Title,Rating\nHorror A,4.5\n", PRIVATE[1])
    (unlisted,) = add_films(("Secret film", 2001))
    Film.objects.filter(pk=unlisted.pk).update(status=Film.Status.PROPOSED)
    unlisted.added_by.add(ada)
    ratings.rate(ada, unlisted, 4.5)
    clients.put_films("shop", [FilmRecord("x", "X")])
    clients.put_rater("shop", "x")
    return {
        **dict.fromkeys(["film_id", "movie_id"], film.pk),
        **dict.fromkeys(["group_id", "group_id"], group.pk),
        **dict.fromkeys(["object_id", "id", "content_type_id"], ada.pk),
        **dict.fromkeys(["invitation", "uidb64", "token", "secret", "link", "url", "outside_id"], "x"),
        "import_id": member_import.pk,
        "row_id": member_import.rows.get().pk,
        "token_id": ada.tokens.get().pk,
        "statement_id": ada.statements.last().pk,
        "viewing_id": diary.log(ada, film, date(2020, 1, 2), "Secret note")[0].pk,
        "list_id": keeping.make_list(ada, "Secret list").pk,
        "question_id": 1,
        "key_id": 1,
        "layout": "recsite",
        "dataset": "shop",
        "username": "ada",
        "app_label": "recommender",
    }


def address(route, parameters):
    plain = re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", route).replace("^", "").replace("$", "")
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda name: str(parameters[name[1]]), plain)


def is_turned_away(reply):
    to_sign_in = re.match(r"/(sign-in|admin/login)/|/admin/$", reply.headers.get("Location", ""))
    return bool(to_sign_in) or reply.status_code in (401, 403)


def state_of(user):
    return (
        export_text(user),
        user.tokens.count(),
        user.imports.count(),
        list(Group.objects.filter(members=user).values()),
    )


@pytest.mark.parametrize("who", ["visitor", "member", "staff"])
def test_every_route(ada, parameters, who):
    user = None if who == "visitor" else make_member("other", is_staff=who == "staff")
    before, browser = state_of(ada), Client()
    for route in routes(get_resolver().url_patterns):
        rule, replies = rule_for(route), {}
        for method in METHODS:
            with transaction.atomic():
                browser.cookies.clear()
                if user:
                    browser.force_login(user)
                rows_written = connection.connection.total_changes
                replies[method] = reply = browser.generic(
                    method, address(route, parameters), "{}", "application/json"
                )
                if connection.connection.total_changes != rows_written:
                    assert state_of(ada) == before, (method, route)
                transaction.set_rollback(True)
            assert reply.status_code < 500, (method, route)
            assert reply["Cache-Control"] == "private, no-store"
            assert "default-src 'none'" in reply["Content-Security-Policy"]
            if not (who == rule == "staff"):
                assert not any(secret in reply.text for secret in PRIVATE), (method, route)
        used = {method: reply for method, reply in replies.items() if reply.status_code != 405}
        if rule == "owner" and user:
            assert {reply.status_code for reply in used.values()} == {404}, route
        elif rule == "anyone" or (rule == "member" and user) or who == rule:
            assert (
                rule == "staff" or not all(map(is_turned_away, used.values())) or route.startswith("sign-up")
            ), route
        else:
            assert all(map(is_turned_away, used.values())), route


def test_ada_herself_is_shown_everything_private(signed_in, parameters):
    """Otherwise its absence from other people's pages would prove nothing."""
    paths = ["/account/", "/my/imports/", "/together/", "/my/ratings/", "/my/diary/", "/api/v1/me/ratings/"]
    paths.append("/my/lists/")
    shown = "".join(signed_in.get(path).text for path in paths)
    assert [secret for secret in PRIVATE if secret not in shown] == []


def test_a_change_from_a_browser_needs_its_csrf_token(ada, parameters):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(ada)
    for route in routes(get_resolver().url_patterns):
        if rule_for(route) in ("member", "owner"):
            assert browser.post(address(route, parameters)).status_code == 403, route
