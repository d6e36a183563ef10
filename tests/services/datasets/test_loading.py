from contextlib import nullcontext
from datetime import UTC, datetime

import pytest

from recommender.formats.errors import FormatError
from recommender.models import Change, Dataset, Film, FilmSource, Rating, SiteState, User
from recommender.services import datasets
from recommender.services.datasets import leftovers, staging
from recommender.services.duplicates import merges
from recommender.services.errors import Refusal
from tests.support.fixtures import edit_film
from tests.support.movielens import FILMS, RATINGS, write_set, zip_up

OTHER_FILMS = "1,Alien (1979),Horror\n2,Matrix (Matrice) (1999),Thriller\n3,Up (2009),Animation\n"


def everything():
    tables = (Change, Dataset, Film, FilmSource, Rating, SiteState, User)
    return [list(table.objects.order_by("pk").values()) for table in tables]


def ratings_of(name):
    rows = Rating.objects.filter(user__dataset__name=name)
    return set(rows.values_list("user__outside_id", "film__title", "stars"))


def fail_at(failing_step):
    def progress(step, share):
        if step == failing_step:
            raise KeyboardInterrupt

    return progress


def test_a_set_is_loaded(load, member):
    result = load()
    assert str(result) == "Imported tiny: 3 films and 3 ratings by 2 raters."
    assert ratings_of("tiny") == {("7", "The Matrix", 4.5), ("7", "Léon", 3), ("8", "The Matrix", 0.5)}
    assert Rating.objects.get(rated_at=datetime.fromtimestamp(1000, UTC)).stars == 4.5
    assert Rating.objects.get(rated_at=None).stars == 0.5
    counts = dict(Film.objects.listed().values_list("title", "rating_count"))
    assert counts == {"The Matrix": 2, "Léon": 1, "Heat": 0}
    rater = result.dataset.raters.get(outside_id="7")
    assert rater.username == f"{result.dataset.pk}:7"
    assert not rater.is_active
    assert not rater.has_usable_password()
    assert Change.objects.get().urgent


def test_the_same_content_changes_nothing(load, tmp_path):
    load()
    before = everything()
    reordered = write_set(tmp_path / "copy", ratings="\n".join(reversed(RATINGS.splitlines()[1:])))
    assert not datasets.import_movielens(zip_up(reordered, tmp_path / "other.zip")).changed
    assert everything() == before


def test_twins_and_repeats_keep_the_later_rating(load, monkeypatch):
    monkeypatch.setattr(staging, "RATERS_PER_GROUP", 1)
    ratings = "7,4,1,30\n8,3,2,10\n9,3,1,0\n7,3,5,20\n8,4,3,20\n9,3,4,0\n"
    result = load(films=FILMS + "4,Heat (1995),Crime\n", ratings=ratings)
    assert ratings_of("tiny") == {("7", "Heat", 1), ("8", "Heat", 3), ("9", "Heat", 4)}
    assert result.merged_ratings == 3
    assert Film.objects.get(title="Heat").genres == ["Crime"]


def test_a_bad_row_changes_nothing(load):
    load()
    before = everything()
    with pytest.raises(FormatError, match="line 6"):
        load(ratings=RATINGS + "9,1,4,1\n9,2,6,1\n")
    assert everything() == before


@pytest.mark.parametrize("step", ["Saving films", "Saving raters", "Saving ratings", "Publishing"])
def test_an_interrupted_import_changes_nothing(load, step):
    load()
    before = everything()
    with pytest.raises(KeyboardInterrupt):
        load("other", films=OTHER_FILMS, links=None, progress=fail_at(step))
    assert everything() == before


def test_a_killed_import_is_unseen_and_the_next_clears_it(load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(leftovers, "_clear_leftovers", lambda: None)
        with pytest.raises(KeyboardInterrupt):
            load(films=OTHER_FILMS, links=None, progress=fail_at("Publishing"))
    assert Rating.objects.count() == 3
    assert not Film.objects.loaded().exists()
    assert not Dataset.objects.get().ready
    load()
    assert (Dataset.objects.count(), Film.objects.count(), Rating.objects.count()) == (1, 3, 3)


def test_a_second_set_joins_films_by_what_they_are(load):
    load()
    edit_film(Film.objects.get(title="The Matrix"), poster_url="https://example.com/poster.jpg")
    result = load(films=OTHER_FILMS, links=None)
    assert result.dataset.name == "tiny-2"
    assert ratings_of("tiny-2") == {("7", "Alien", 4.5), ("7", "The Matrix", 3), ("8", "Alien", 0.5)}
    assert len(ratings_of("tiny")) == 3
    matrix = Film.objects.get(imdb_id="tt0133093")
    assert (matrix.rating_count, matrix.genres) == (3, ["Action", "Sci-Fi", "Thriller"])
    assert "matrice" in matrix.search_keys
    assert matrix.poster_url


def test_another_edition_replaces_the_raters_and_no_more(load, member):
    load()
    own = Rating.objects.create(user=member, film=Film.objects.get(title="Léon"), stars=5)
    load(films=FILMS + "4,Up (2009),Animation\n", ratings="7,4,2,1\n")
    assert Dataset.objects.get().name == "tiny"
    assert ratings_of("tiny") == {("7", "Up", 2)}
    assert member.ratings.get() == own
    counts = dict(Film.objects.listed().values_list("title", "rating_count"))
    assert counts == {"The Matrix": 0, "Léon": 0, "Heat": 0, "Up": 1}  # Members count only in a build.


def test_no_set_and_no_edition_undoes_staffs_edits_or_merges(load):
    load()
    edit_film(Film.objects.get(title="The Matrix"), title="Matrix 1", year=1990, genres=["Western"])
    merges.merge_films(Film.objects.get(title="Heat"), [Film.objects.get(title="Léon")])
    load(ratings="7,1,2,1\n")
    load("other", ratings=None, films='1,"Matrix, The (1999)",Action\n')
    assert Dataset.objects.count() == 2
    assert sorted(Film.objects.values_list("title", "year")) == [("Heat", 1995), ("Matrix 1", 1990)]
    assert Film.objects.get(year=1990).genres == ["Western"]


def test_real_data_renames_none_of_the_samples_films_and_adds_no_twin(load, member):
    datasets.load_sample()
    named = {"Avengers: Endgame", "La Haine", "The Boy and the Heron"}
    Rating.objects.bulk_create(
        Rating(user=member, film=f, stars=4) for f in Film.objects.filter(title__in=named)
    )
    films = '1,Avengers: Infinity War - Part II (2019),Action\n2,"Hate (Haine, La) (1995)",Drama\n'
    links = "movieId,imdbId,tmdbId\n1,4154796,299534\n2,0113247,406\n3,6587046,508883\n"
    load(films=films + "3,How Do You Live? (2023),Animation\n", links=links)
    assert sorted(Film.objects.values_list("title", flat=True)) == sorted(named)
    assert Film.objects.get(title="La Haine").other_titles == ["Hate"]


def test_a_bare_catalogue_never_replaces_ratings(load):
    load()
    load(ratings=None)
    assert len(ratings_of("tiny")) == 3
    assert Film.objects.count() == 3


def test_imports_take_turns(load, monkeypatch):
    monkeypatch.setattr(leftovers.locks, "exclusive", lambda name: nullcontext(False))
    with pytest.raises(Refusal, match="Another data set"):
        load()


def test_ml_100k_joins_a_modern_catalogue(load, real_data):
    result = datasets.import_movielens(str(real_data / "ml-100k"))
    assert (result.films, result.raters, result.merged_ratings) == (1664, 943, 307)
    assert Rating.objects.count() == 99_693
    films, links = ((real_data / f"ml-latest-small/{name}.csv").read_text() for name in ("movies", "links"))
    assert load(films=films, links=links, ratings=None).joined_films > 1200
    star_wars = Film.objects.get(sources__dataset=result.dataset, sources__outside_id="50")
    assert (star_wars.imdb_id, star_wars.rating_count) == ("tt0076759", 583)
