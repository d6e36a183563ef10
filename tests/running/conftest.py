import pytest


@pytest.fixture
def tiny_set(tmp_path):
    """A made-up data set in MovieLens's CSV layout."""
    folder = tmp_path / "tiny set"
    folder.mkdir()
    films = [f"{film},Harbour Story {film} ({1980 + film}),Drama" for film in range(1, 21)]
    ratings = [
        f"{user},{film},{1 + user * film % 5},1000000000"
        for user in range(1, 13)
        for film in range(1, 21)
        if (user + film) % 3
    ]
    (folder / "movies.csv").write_text("\n".join(["movieId,title,genres", *films]))
    (folder / "ratings.csv").write_text("\n".join(["userId,movieId,rating,timestamp", *ratings]))
    return folder
