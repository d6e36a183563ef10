"""Each private set has its own build, on its own schedule."""

from datetime import timedelta

from django.utils import timezone

from recommender.models import Change, Dataset, ModelBuild
from recommender.services import clients
from recommender.services.base import locks
from recommender.services.histories import ratings
from recommender.services.operations import status
from recommender.services.recommending import build_pacing, builds


def let_changes_settle():
    Change.objects.update(made_at=timezone.now() - timedelta(minutes=10))


def version(shop):
    return shop.get("users/u/recommendations/").json()["model_version"]


def test_a_shop_is_learned_from_without_waiting_for_a_large_site(films, shop):
    of_members = builds.rebuild()
    ModelBuild.objects.filter(dataset=None).update(ratings=10 * build_pacing.LARGE_SITE)
    shop.send(("u", "verne/1", "purchase"))
    before = version(shop)
    let_changes_settle()
    assert not Change.objects.filter(dataset=None).exists()
    builds.rebuild_due_sets()
    assert version(shop) > before
    assert builds.published() == of_members
    assert not builds.due_set_ids()
    assert (
        f"Build {version(shop)}," in {check.name: check.state for check in status.checks()}["Model of shop"]
    )


def test_a_members_rating_rebuilds_no_shop(films, ada, shop):
    builds.rebuild()
    ratings.rate(ada, films["Horror A"], 5)
    let_changes_settle()
    assert builds.is_due()
    assert not builds.due_set_ids()


def test_a_set_that_another_worker_is_building_holds_up_no_other(shop):
    clients.put_films("other", [])
    busy, free = (Dataset.objects.get(name=name).pk for name in ("shop", "other"))
    with locks.exclusive(f"rebuild-{busy}"), locks.exclusive("rebuild"):
        builds.rebuild_due_sets()
    assert (builds.published(busy), bool(builds.published(free))) == (None, True)


def test_a_published_set_shares_the_members_build_until_it_is_private_again(shop):
    shop.send(("u", "verne/1", "purchase"))
    builds.rebuild()
    clients.set_published(Dataset.objects.all(), is_published=True)
    assert version(shop) == builds.published().pk
    clients.set_published(Dataset.objects.all(), is_published=False)
    builds.rebuild_due_sets()
    assert version(shop) > builds.published().pk
