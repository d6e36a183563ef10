from datetime import timedelta

import pytest
from django.utils import timezone

from recommender.engine.lists.filters import Filters
from recommender.formats.details import Details
from recommender.models import Connection, Stamp, SyncRecord
from recommender.services import connections, imports
from recommender.services.accounts import members, preferences
from recommender.services.histories import ratings
from recommender.services.recommending import lists
from tests.support.connections import (
    LAST_WEEK,
    OWNED,
    link,
    marks_of,
    page_of,
    press,
    server_link,
    work,
    work_later,
)
from tests.support.fixtures import set_details, titles


def listed_on(media_server):
    """The titles on Ada's private playlist, in its order."""
    (playlist,) = media_server.playlists.values()
    assert (playlist.name, playlist.owner, playlist.is_public) == ("For you", "ada", False)
    return [media_server.title_of(item) for item in playlist.items]


def test_the_playlist_is_private_follows_the_member_and_stops_when_asked(ada, media_server, copies, films):
    def a_minute_passes():
        Connection.objects.update(playlist_at=server_link(ada).playlist_at - timedelta(minutes=1))

    link(ada, media_server)
    assert media_server.playlists == {}
    press(ada, "keep-playlist")
    work()
    assert listed_on(media_server) == titles(lists.top_list(ada, filters=Filters(in_library=True)))
    ratings.rate(ada, films["Horror A"], 5)
    assert not connections.has_syncs()
    a_minute_passes()
    work()
    assert sorted(listed_on(media_server)) == OWNED[1:]
    media_server.play("ada", copies["Horror B"])
    a_minute_passes()
    work_later()
    assert sorted(listed_on(media_server)) == OWNED[2:]
    press(ada, "stop-playlist")
    ratings.rate(ada, films["Horror C"], 5)
    work_later()
    assert sorted(listed_on(media_server)) == OWNED[2:]


def test_a_playlist_that_fails_says_so_and_is_filled_after_the_next_sync(ada, jellyfin, items):
    link(ada, jellyfin)
    jellyfin.replies["/Playlists"] = (500, None)
    press(ada, "keep-playlist")
    work()
    assert "The playlist was not updated" in page_of(ada)
    jellyfin.replies.clear()
    Connection.objects.update(playlist_at=LAST_WEEK)
    assert not connections.has_syncs()
    work_later()
    assert (len(jellyfin.playlists), server_link(ada).problem) == (1, "")


def test_the_playlist_follows_whatever_decides_what_may_be_on_it(ada, staff, jellyfin, films):
    for title, rating in [("Horror A", "R"), ("Horror B", "G"), ("Horror C", "G")]:
        jellyfin.add_film(title, films[title].year, rating=rating)
    link(ada, jellyfin)
    press(ada, "keep-playlist")
    work()
    assert sorted(listed_on(jellyfin)) == OWNED[:3]
    Connection.objects.update(failures=1)
    staff.post(
        f"/admin/recommender/user/{ada.pk}/change/", {"username": "ada", "is_active": "on", "age_limit": 8}
    )
    work()
    assert sorted(listed_on(jellyfin)) == ["Horror B", "Horror C"]

    a_minute_ago = timezone.now() - timedelta(minutes=1)
    Connection.objects.update(failures=0, playlist_at=a_minute_ago, synced_at=LAST_WEEK)
    Stamp.objects.update(changed_at=LAST_WEEK)
    assert not connections.has_syncs()
    set_details("staff", {films["Horror B"].pk: Details(age=16)})
    work()
    assert sorted(listed_on(jellyfin)) == ["Horror C"]

    preferences.set_preferences(ada, hidden_genres=["Horror"])
    work()
    assert (sorted(listed_on(jellyfin)), connections.has_syncs()) == ([], False)
    members.choose_algorithm(ada, "popular")
    assert connections.has_syncs()


@pytest.mark.parametrize("between", ["nothing", "another account"])
def test_linking_again_keeps_the_playlist_and_what_was_undone(ada, media_server, copies, between):
    media_server.play("ada", copies["Horror A"], LAST_WEEK)
    link(ada, media_server)
    press(ada, "keep-playlist")
    work()
    imports.undo_import(ada.imports.get())
    press(ada, "unlink")
    if between == "another account":
        link(ada, media_server, "guest")
        press(ada, "unlink")
    media_server.play("ada", copies["Horror B"])
    link(ada, media_server)
    press(ada, "keep-playlist")
    work()
    assert marks_of(ada) == {("Horror B", "seen")}
    assert sorted(listed_on(media_server)) == ["Horror A", "Horror C", "Horror D"]
    members.delete_account(ada)
    assert not SyncRecord.objects.exists()
