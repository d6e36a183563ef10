"""Small made-up data sets in MovieLens's CSV layout."""

import shutil

FILMS = (
    "movieId,title,genres\n"
    '1,"Matrix, The (1999)",Action|Sci-Fi\n'
    "2,Léon (1994),Crime\n"
    "3,Heat (1995),(no genres listed)\n"
)
LINKS = "movieId,imdbId,tmdbId\n1,0133093,603\n2,0110413,\n"
RATINGS = "userId,movieId,rating,timestamp\n7,1,4.5,1000\n7,2,3.0,2000\n8,1,0.5,0\n"


def write_set(folder, films=FILMS, ratings=RATINGS, links=LINKS):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"movies.csv": films, "ratings.csv": ratings, "links.csv": links}.items():
        (folder / name).unlink(missing_ok=True)
        if text is not None:
            (folder / name).write_bytes(text.encode())
    return folder


def zip_up(folder, archive):
    return shutil.make_archive(archive.with_suffix(""), "zip", folder.parent, folder.name)
