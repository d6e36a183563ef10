import pytest

from recommender.models import User
from recommender.services import groups
from recommender.services.accounts import members
from tests.support.connections import page_of
from tests.support.fixtures import api_as, make_member


@pytest.fixture
def group(ada):
    group = groups.start_group(ada, "Friday")
    for name in ("zoe", "ben"):
        groups.join(make_member(name), group.link)
    return group


def names_in(group):
    return sorted(group.members.values_list("username", flat=True))


@pytest.mark.parametrize("how", ["leaves", "is deleted", "is deactivated"])
def test_the_longest_standing_member_takes_over_from_a_host_who(group, ada, staff, how):
    if how == "leaves":
        groups.leave(ada, group)
    elif how == "is deleted":
        members.delete_account(ada)
    else:
        staff.post(f"/admin/recommender/user/{ada.pk}/change/", {"username": "ada"})
    assert not groups.invited_by(group.link)
    group = api_as(User.objects.named("zoe")).post(f"/api/v1/me/groups/{group.pk}/link/").json()
    assert (group["host"], group["members"], bool(group["link"])) == ("zoe", ["ben", "zoe"], True)


def test_stored_groups_get_a_host_and_lose_deactivated_members(empty_site):
    empty_site.run("migrate", "recommender", "0007")
    empty_site.python("""
from django.db import connection
from django.db.migrations.loader import MigrationLoader
then = MigrationLoader(connection).project_state(("recommender", "0007_form_receipts")).apps
users, groups = (then.get_model("recommender", name).objects for name in ("User", "Party"))
shared, alone = groups.create(name="Shared"), groups.create(name="Alone")
for name in ("ada", "zoe", "ben"):
    shared.members.add(users.create(username=name, is_active=name != "ada"))
alone.members.add(users.get(username="ada"))
""")
    empty_site.run("migrate")
    stored = "group = Group.objects.get(); print(group.host, *group.members.order_by('username'))"
    assert empty_site.python(stored) == "zoe ben zoe"


def test_only_the_host_removes_someone_and_the_old_link_ends(group, api):
    ben, members = api_as(User.objects.named("ben")), f"/api/v1/me/groups/{group.pk}/members"
    assert ben.delete(f"{members}/zoe/").status_code == 400
    assert [api.delete(f"{members}/{name}/").status_code for name in ("ada", "ben", "ben")] == [400, 204, 404]
    assert ben.post("/api/v1/me/groups/join/", {"link": group.link}).status_code == 400
    assert names_in(group) == ["ada", "zoe"]


def test_the_host_removes_someone_on_the_page(group, signed_in):
    assert "Remove ben" in signed_in.get(f"/together/{group.pk}/").text
    page = signed_in.post(f"/together/{group.pk}/remove/", {"member": "ben"}, follow=True)
    assert ("ben is no longer in the group" in page.text, names_in(group)) == (True, ["ada", "zoe"])


def test_a_question_is_asked_only_about_someone_whom_the_asker_can_remove(group, signed_in, client):
    address = f"/together/{group.pk}/remove/?member="
    assert [signed_in.get(address + name).status_code for name in ("ben", "ada", "eve")] == [200, 302, 302]
    client.force_login(User.objects.named("zoe"))
    assert client.get(f"{address}ben").status_code == 302
    assert names_in(group) == ["ada", "ben", "zoe"]


def test_an_account_with_an_age_limit_is_never_the_host(group, ada, staff):
    def host_after_limit(name, age):
        form = {"username": name, "is_active": "on", "age_limit": age}
        staff.post(f"/admin/recommender/user/{User.objects.named(name).pk}/change/", form)
        group.refresh_from_db()
        return group.host and group.host.username

    assert (host_after_limit("zoe", 8), bool(group.link)) == ("ada", True)
    groups.leave(ada, group)
    group.refresh_from_db()
    assert group.host.username == "ben"
    groups.set_link(group.host, group, is_open=True)
    assert (host_after_limit("ben", 12), group.link) == (None, "")
    zoe = User.objects.named("zoe")
    assert "the group has no host" in page_of(zoe, f"/together/{group.pk}/")
    assert "Start a group" not in page_of(zoe, "/together/")
    assert "cannot host a group" in api_as(zoe).post("/api/v1/me/groups/").text
    assert host_after_limit("ben", "") == "ben"


def test_an_upgrade_replaces_limited_hosts_and_keeps_what_links_have_done(empty_site):
    empty_site.run("migrate", "recommender", "0018")
    empty_site.python("""
from django.db import connection
from django.db.migrations.loader import MigrationLoader
then = MigrationLoader(connection).project_state(("recommender", "0018_events_and_keys")).apps
tables = ("User", "Group", "Connection")
users, groups, links = (then.get_model("recommender", name).objects for name in tables)
kit, ada = users.create(username="kit", age_limit=8), users.create(username="ada")
groups.create(name="Shared", host=kit, link="a").members.add(kit, ada)
groups.create(name="Alone", host=kit, link="b").members.add(kit)
groups.create(name="Hers", host=ada, link="c").members.add(kit, ada)
links.create(user=ada, service="server", account_id="i", account_name="a", taken={"x": None}, playlist_id="p")
links.create(user=ada, service="letterboxd", account_name="a", taken={"y": 4})
""")
    empty_site.run("migrate")
    stored = empty_site.python("""
from recommender.models import Connection, Group, SyncRecord
print(*Group.objects.order_by("pk").values_list("host__username", "link"))
print(*[(each.taken, each.playlist_id) for each in map(SyncRecord.of, Connection.objects.order_by("pk"))])
""")
    assert stored.splitlines() == ["('ada', '') (None, '') ('ada', 'c')", "({'x': None}, 'p') ({'y': 4}, '')"]
