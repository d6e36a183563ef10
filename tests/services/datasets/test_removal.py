import pytest

from recommender.models import Change, Dataset, Film, Mark, Rating, User
from recommender.services import datasets
from recommender.services.datasets import leftovers, loader, publication
from recommender.services.errors import Refusal


def test_real_ratings_replace_the_sample_and_keep_what_members_use(load, member):
    datasets.load_sample()
    matrix = Film.objects.get(title="The Matrix")
    Film.objects.filter(pk=matrix.pk).update(genres=["Western"])
    rated, marked = Film.objects.exclude(title__regex="Matrix|Léon|Heat")[:2]
    Rating.objects.create(user=member, film=rated, stars=4)
    Mark.objects.create(user=member, film=marked, kind=Mark.Kind.WATCHLIST)

    assert "simulated raters are gone" in str(load())
    assert Dataset.objects.get().name == "tiny"
    assert (User.objects.count(), Rating.objects.count(), Mark.objects.count()) == (3, 4, 1)
    assert Film.objects.count() == Film.objects.listed().count() == 5
    matrix.refresh_from_db()
    assert (matrix.imdb_id, matrix.genres, matrix.rating_count) == ("tt0133093", ["Action", "Sci-Fi"], 2)
    with pytest.raises(Refusal, match="real ratings"):
        datasets.load_sample()


def test_a_bare_catalogue_keeps_the_sample(load):
    sample = datasets.load_sample()
    load(ratings=None)
    assert Rating.objects.count() == sample.ratings > 0
    assert not datasets.load_sample().changed


def test_deleting_a_set_keeps_films_that_are_in_use(load, member, monkeypatch):
    monkeypatch.setattr(leftovers, "RATINGS_PER_TURN", 2)
    dataset = load().dataset
    load("other", films="5,Heat (1995),Crime\n", links=None, ratings=None)
    Rating.objects.create(user=member, film=Film.objects.get(title="The Matrix"), stars=4)
    Change.objects.all().delete()

    datasets.delete_dataset(dataset)
    assert set(Film.objects.values_list("title", "rating_count")) == {("The Matrix", 0), ("Heat", 0)}
    assert Dataset.objects.get().name == "other"
    assert User.objects.get() == Rating.objects.get().user == member
    assert Change.objects.get().urgent


def test_a_film_that_was_only_offered_goes_with_its_set(load, member):
    dataset = load().dataset
    member.offers.create(film=Film.objects.get(title="Heat"))
    datasets.delete_dataset(dataset)
    assert not Film.objects.exists()


def test_a_film_rated_just_as_it_is_hidden_comes_back(load, member, monkeypatch):
    dataset = load().dataset

    def hide_then_rate(datasets):
        publication.withdraw(datasets)
        Rating.objects.create(user=member, film=Film.objects.get(title="Heat"), stars=4)

    monkeypatch.setattr(loader, "withdraw", hide_then_rate)
    datasets.delete_dataset(dataset)
    assert Film.objects.listed().get() == member.ratings.get().film
