import pytest
from django.core.management import call_command
from django.db.models import Count

from recommender.models import Dataset, Film, Rating, User
from recommender.services import datasets
from recommender.services.datasets import staging
from recommender.services.errors import Refusal
from recommender.services.histories import ratings
from tests.support.movielens import write_set

FILMS = "movieId,title,genres\n" + "".join(
    f"{film},Story {film} ({1950 + film}),Drama\n" for film in range(40)
)
# Raters 100 to 199 have five ratings each, and the higher the id, the more recent they are.
ROWS = [
    (user, (user + 7 * turn) % 30, 1 + (user + turn) % 5, 1_000_000_000 + user)
    for user in range(100, 200)
    for turn in range(5)
]


@pytest.fixture
def load_at_most(db, tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "RATERS_PER_GROUP", 16)

    def load(max_ratings, rows=ROWS, films=FILMS):
        lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
        folder = write_set(tmp_path / "large", films, f"userId,movieId,rating,timestamp\n{lines}", None)
        return datasets.import_movielens(str(folder), max_ratings=max_ratings)

    return load


def stored():
    rows = Rating.objects.values_list("user__outside_id", "film__sources__outside_id", "stars")
    return {(int(user), int(film), stars) for user, film, stars in rows}


def test_every_film_stays_with_the_whole_sets_audience_and_raters_stay_whole(load_at_most):
    assert "150 ratings by 30 raters. The other 350 count in" in str(load_at_most(152))
    kept = {user for user, _, _ in stored()}
    assert stored() == {row[:3] for row in ROWS if row[0] in kept}
    assert User.objects.count() == 30
    assert Film.objects.listed().count() == 40
    for film in Film.objects.all():
        stars = [row[2] for row in ROWS if row[1] == film.year - 1950]
        expected = (len(stars), round(sum(stars) / len(stars), 2)) if stars else (None, None)
        assert (film.audience, film.average) == expected


def test_recent_raters_are_favoured(load_at_most):
    load_at_most(150)
    assert User.objects.filter(outside_id__gte="150").count() >= 20


def test_the_same_set_in_any_order_gives_the_same_sample(load_at_most):
    load_at_most(150)
    assert not load_at_most(150, ROWS[::-1]).changed


def test_another_limit_replaces_the_sample(load_at_most):
    for limit, count in [(150, 150), (50, 50), (9999, 500)]:
        load_at_most(limit)
        assert list(Dataset.objects.annotate(n=Count("raters__ratings")).values_list("name", "n")) == [
            ("large", count)
        ]


def test_a_repeated_rating_counts_once_in_the_audience(load_at_most):
    load_at_most(2, [(1, 0, 1, 100), (1, 0, 5, 200), (2, 0, 4, 100)])
    assert Film.objects.values_list("audience", "average").get(year=1950) == (2, 4.5)


def test_a_limit_that_no_rater_fits_is_refused(load_at_most):
    with pytest.raises(Refusal, match="at least 5"):
        load_at_most(4)
    assert not Film.objects.exists()


def test_deleting_the_set_takes_its_audiences_from_the_films_that_stay(load_at_most, member):
    dataset = load_at_most(150).dataset
    ratings.rate(member, Film.objects.get(year=1950), 4)
    datasets.delete_dataset(dataset)
    assert list(Film.objects.values_list("year", "audience")) == [(1950, None)]


def test_the_command_takes_the_limit(db, tmp_path):
    call_command("import_movielens", str(write_set(tmp_path / "tiny")), "--max-ratings", "1")
    assert Rating.objects.get().user.outside_id == "8"
