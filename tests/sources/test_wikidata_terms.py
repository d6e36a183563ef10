import pytest

from recommender.sources import wikidata_items as terms


@pytest.mark.parametrize(
    ("label", "genres"),
    [
        ("live-action/animated film", ("Animation",)),
        ("live action film", ()),
        ("live-action adaptation of an anime", ()),
        ("action comedy film", ("Action", "Comedy")),
        ("anime-influenced film", ()),
        ("film based on a crime novel", ()),
        ("pseudo-documentary", ()),
        ("semi-documentary film", ()),
        ("Cold War spy film", ("Thriller",)),
        ("anti-war film", ("War",)),
        ("family film", ("Children",)),
        ("family drama", ("Drama",)),
        ("family melodrama", ("Drama",)),
        ("survival horror", ("Horror",)),
        ("planetary romance", ()),
        ("Western animation", ("Animation",)),
        ("Spaghetti Western", ("Western",)),
    ],
)
def test_a_genre_is_read_from_what_its_name_means(label, genres):
    assert terms.genres_from([label]) == genres


def test_a_misleading_name_hides_no_other():
    assert terms.genres_from(["film based on a novel", "live-action film", "action film"]) == ("Action",)


@pytest.mark.parametrize(
    "label",
    [
        "list of Pixar films",
        "List of Sony Pictures Animation productions",
        "Walt Disney Animation Studios film",
        "Warner Bros. Animation film",
        "DreamWorks Animation feature films",
        "Studio Ghibli Feature Films",
        "Disney Channel Premiere Films",
        "DC Universe Animated Original Movies",
        "BBC's 100 Greatest Films of the 21st Century",
        "Ealing Comedies",
        "Charlie Chaplin filmography",
    ],
)
def test_lists_and_studios_output_are_not_series(label):
    assert terms.series_from([label]) == ""
    assert terms.series_from([label, "Toy Story"]) == "Toy Story"


@pytest.mark.parametrize(
    "label",
    [
        "Top Gun",
        "The Angry Birds films",
        "The Lego Movie film series",
        "Scary Movie",
        "Superman in film",
        "Comedies and Proverbs hexalogy",
        "Father Knows Best trilogy",
        "Star Wars original trilogy",
        "DC Animated Movie Universe",
    ],
)
def test_series_with_like_names_are_kept(label):
    assert terms.series_from([label]) == label


@pytest.mark.parametrize(
    ("board", "label", "age"),
    [
        ("mpa", "PG-13", 13),
        ("mpa", "NC-17", 18),
        ("bbfc", "12A certificate", 12),
        ("fsk", "FSK 0", 0),
        ("bbfc", "R18 certificate", 18),
        ("mpa", "unrated", None),
    ],
)
def test_ratings_become_ages(board, label, age):
    assert terms.age_from({board: [label]}) == age
