import pytest

from recommender.models import User
from recommender.services.accounts import groups, members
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
