from datetime import UTC, datetime

from django.core import serializers

from recommender.models import Connection
from recommender.services import connections, imports
from recommender.services.accounts import preferences
from recommender.services.histories import ratings
from tests.support.connections import library_of, link, page_of, press, server_link, set_up, work, work_later
from tests.support.fixtures import add_films, make_member, stars_of
from tests.support.seerr import Request

MAY, JUNE = (datetime(2024, month, 6, 20, tzinfo=UTC) for month in (5, 6))


def test_stars_become_ratings_that_yield_to_the_members_own_and_can_be_undone(ada, plex):
    heat, alien, up = add_films(("Heat", 1995), ("Alien", 1979), ("Up", 2009))
    items = [plex.add_film(film.title, film.year) for film in (heat, alien, up)]
    ratings.rate(ada, alien, 2)
    for item, out_of_ten in zip(items, (9, 10, 1), strict=True):
        plex.rate("ada", item, out_of_ten, MAY)
    link(ada, plex)
    assert stars_of(ada) == {"Heat": 4.5, "Alien": 2, "Up": 0.5}
    ratings.unrate(ada, up)
    for item in items:
        plex.rate("ada", item, 6, JUNE)
    work_later()
    assert stars_of(ada) == {"Heat": 3, "Alien": 2}
    imports.undo_import(ada.imports.latest("pk"))
    work_later()
    assert stars_of(ada) == {"Heat": 4.5, "Alien": 2}


def test_a_child_gets_their_own_profile_and_never_the_parents(db, plex):
    kit, plex.tv.managed = make_member("kit", age_limit=7), {"Kit": False}
    plex.play("ada", plex.add_film("Bambi", 1942, "tt0034492", rating="G"))
    set_up(plex_url=plex.url)
    for profile, state in [("", "broken"), ("Kit", "linked")]:
        press(kit, "link", profile=profile)
        work()
        plex.approve(server_link(kit).code, "ada")
        work_later()
        assert server_link(kit).state == state
        assert ("name the child" in page_of(kit)) == (state == "broken")
    assert (list(plex.tokens.values()), library_of(kit), kit.viewings.count()) == (["Kit"], ["Bambi"], 0)
    stored = serializers.serialize("json", Connection.objects.all())
    assert not any(token in stored for token in [*plex.tokens, *plex.tv.account_tokens])


def test_a_member_can_have_both_servers_and_leave_one(ada, jellyfin, plex):
    add_films(("Heat", 1995), ("Alien", 1979), ("Up", 2009))
    for server, own in [(jellyfin, ("Alien", 1979)), (plex, ("Up", 2009))]:
        server.add_film(*own)
        server.play("ada", server.add_film("Heat", 1995), MAY)
        link(ada, server)
        press(ada, "keep-playlist", server.service)
    work_later()
    assert (library_of(ada), ada.viewings.count()) == (["Alien", "Heat", "Heat", "Up"], 1)
    for server, title in [(jellyfin, "Alien"), (plex, "Up")]:
        assert [server.title_of(item) for own in server.playlists.values() for item in own.items] == [title]
    assert all(host in page_of(ada, "/films/") for host in ("app.plex.tv", jellyfin.url))
    preferences.set_preferences(ada, only_library=True)
    set_up(media_server_url="")
    ada.refresh_from_db()
    assert (library_of(ada), ada.only_library, server_link(ada).state) == (["Heat", "Up"], True, "linked")


def test_a_request_is_made_as_the_member_with_that_plex_id(ada, plex, seerr):
    (heat,) = add_films(("Heat", 1995, (), (), "tt0113277", 949))
    link(ada, plex)
    set_up(seerr_url=seerr.url, seerr_key=seerr.key)
    connections.request_film(ada, heat)
    work()
    assert "with your Plex account" in ada.film_requests.get().problem
    seerr.users[in_seerr := seerr.add_user(None)]["plexId"] = int(plex.users["ada"])
    connections.request_film(ada, heat)
    work()
    assert seerr.requests == [Request(in_seerr, 949)]
