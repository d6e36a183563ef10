"""Whatever happens, in whatever order, a list is full and holds no film that its reader has rated."""

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.engine.methods import SERVED
from recommender.formats.records import FilmRecord
from recommender.models import Film, Rating
from recommender.services import builds, changes, ratings, recommendations, serving
from recommender.services.films import from_record, save_film
from tests.support.fixtures import ids, make_member

STEPS = [
    *("rate", "rate", "rate nearly all", "unrate", "rebuild", "slow refresh", "stale save"),
    *("staff add", "staff move", "staff bulk delete", "staff delete film", "new film"),
]


def take(step, user, other, film, stars, staff):
    own = user.ratings.first()
    form = {"user": user.pk, "film": film.pk, "stars": stars}
    if step == "rate":
        ratings.rate(user, film, stars)
    elif step == "rate nearly all":
        for each in Film.objects.all()[8:]:
            ratings.rate(user, each, stars)
    elif step == "unrate" and own:
        ratings.unrate(user, own.film)
    elif step == "rebuild":
        builds.rebuild()
    elif step == "slow refresh":  # A worker read the stamps, then a rating landed, then it wrote its list.
        stamps = changes.stamps_for(user)
        ratings.rate(user, film, stars)
        recommendations.top_list(user, stamps=stamps)
    elif step == "stale save":
        user.save()
    elif step == "staff add":
        staff.post("/admin/recommender/rating/add/", form)
    elif step == "staff move" and (theirs := other.ratings.first()):
        staff.post(f"/admin/recommender/rating/{theirs.pk}/change/", form)
    elif step == "staff bulk delete" and own:
        chosen = {"action": "delete_selected", "_selected_action": [own.pk], "post": "yes"}
        staff.post("/admin/recommender/rating/", chosen)
        assert not Rating.objects.filter(pk=own.pk).exists()
    elif step == "staff delete film":
        staff.post(f"/admin/recommender/film/{film.pk}/delete/", {"post": "yes"})
        assert not Film.objects.filter(pk=film.pk).exists()
    elif step == "new film":
        save_film(from_record(FilmRecord("", "New", 2026, genres=("Horror",))))


@pytest.fixture
def pair(films):
    return make_member("ada"), make_member("ben")


@settings(
    max_examples=20, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(
        st.tuples(st.sampled_from(STEPS), st.booleans(), st.integers(0, 9), st.sampled_from([0.5, 2.0, 5.0])),
        min_size=6,
        max_size=12,
    )
)
def test_lists_stay_right(pair, staff, steps):
    serving.forget()
    with transaction.atomic():
        for step, swap, place, stars in steps:
            user, other = reversed(pair) if swap else pair
            listed = ids(recommendations.top_list(user)) or [Film.objects.first().pk]
            take(step, user, other, Film.objects.get(pk=listed[place % len(listed)]), stars, staff)
            for reader in pair:
                unrated = set(Film.objects.exclude(ratings__user=reader).values_list("pk", flat=True))
                for algorithm in SERVED:
                    top = ids(recommendations.top_list(reader, algorithm=algorithm))
                    assert set(top) <= unrated
                    assert len(set(top)) == min(10, len(unrated))
        transaction.set_rollback(True)
