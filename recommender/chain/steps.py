"""The formula and the sentence for each step of a chain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recommender.chain.html import number
from recommender.chain.matrix import WINDOW, Matrix
from recommender.engine.lists.ranking import top_n
from recommender.engine.textbook import Working

TOP = 3
MOST_STRUCK = 30


class Words(NamedTuple):
    formula: str
    note: str


TABLE = Words(
    "R[user, film] = stars",
    "Each rating goes into a cell. Most cells stay empty: those are the ones to guess.",
)
MASK = Words(
    "M = 1 where R has a rating", "It is taken from R, because in N a low rating may look like a gap."
)


def scaling(working: Working) -> Words:
    turned = " The table is turned, so that each row is a film." if working.recipe.by == "item" else ""
    if working.recipe.measure == "cosine":
        return Words(
            "N = R, and 0 where unrated", f"The gaps become zeros; the stars stay as they are.{turned}"
        )
    return Words(
        f"N = (R − {working.lowest:g}) / {working.span:g}, and 0 where unrated",
        f"The lowest rating becomes 0 and the highest 1, so a gap now looks like the worst rating.{turned}",
    )


def comparing(working: Working) -> Words:
    recipe = working.recipe
    rows = "C" if recipe.skips_gaps and recipe.centring != "none" else "N"
    note = f"Every {_row(working)} is compared with every other: 1 is alike, 0 unrelated, and −1 opposite."
    if rows == "C":
        note += " It is the centred rows of step 6 that are compared, so a gap counts as an average rating."
    if recipe.measure == "cosine":
        return Words(f"S[a, b] = {rows}[a] · {rows}[b] / (‖{rows}[a]‖ ‖{rows}[b]‖)", note)
    return Words(f"S[a, b] = cov({rows}[a], {rows}[b]) / (sd({rows}[a]) sd({rows}[b]))", note)


def centring(working: Working) -> Words:
    recipe = working.recipe
    if recipe.centring == "none":
        return Words("C = N, and m = 0", "Centring is off, so nothing changes.")
    mean = "m = Σ N / Σ M" if recipe.centring == "rated" else f"m = Σ N / {working.rows.shape[1]}"
    note = f"Each {_row(working)} loses its mean over {recipe.centring} cells, leaving only the differences."
    if recipe.skips_gaps:
        return Words(f"C = (N − m) × M, where {mean} along each row", f"{note} Gaps stay at 0.")
    return Words(f"C = N − m, where {mean} along each row", f"{note} Gaps turn negative, like dislikes.")


def predicting(working: Working) -> Words:
    recipe = working.recipe
    who = f"the {recipe.k} most similar" if recipe.k else "all"
    in_stars = f", then × {working.span:g} + {working.lowest:g}" if recipe.measure == "pearson" else ""
    if recipe.skips_gaps:
        return Words(
            f"P = Σ S × N / Σ S{in_stars}",
            f"Each cell is a weighted average over {who} other {_row(working)}s that have a rating there and "
            "a positive similarity. With none, it is the row's mean.",
        )
    return Words(
        f"P = m + S · C / Σ |S|{in_stars}",
        f"Each cell is a weighted average over {who} {_row(working)}s, its own included. Their gaps count "
        "too, which tends to drag predictions down.",
    )


def _row(working: Working) -> str:
    return "user" if working.recipe.by == "user" else "film"


class Names(NamedTuple):
    users: Sequence[str]
    films: Sequence[str]


def textbook_chain(
    working: Working, names: Names, user: int, film: int | None = None, top: Sequence[int] | None = None
) -> list[Matrix]:
    """Large matrices get a window on `user`. Given a `film`, the cells behind that prediction stand out."""
    table, predicted = working.table, working.turned(working.predictions)[user]
    is_rated = table[user] > 0
    top = top_n(predicted, ~is_rated, TOP, (table > 0).sum(axis=0)).tolist() if top is None else top
    users, films = _window(working, user, top)
    by_film = Matrix("", table, rows=names.users, columns=names.films, shown_rows=users, shown_columns=films)
    laid_out = by_film
    if working.recipe.by == "item":
        laid_out = Matrix(
            "", table.T, rows=names.films, columns=names.users, shown_rows=films, shown_columns=users
        )
    square = replace(
        laid_out, values=working.similarities, columns=laid_out.rows, shown_columns=laid_out.shown_rows
    )

    def step(like: Matrix, title: str, values: np.ndarray, words: Words) -> Matrix:
        return replace(like, title=title, values=values, formula=words.formula, note=words.note)

    chain = [
        _ratings_list(table, names, user),
        step(by_film, "The table", np.where(table > 0, table, np.nan), TABLE),
        step(laid_out, "Scaled, with zeros", working.scaled, scaling(working)),
        step(square, "Similarities", working.similarities, comparing(working)),
        step(laid_out, "What is rated", working.mask, MASK),
        step(laid_out, "Mean-centred", working.centred, centring(working)),
        step(laid_out, "Predictions", working.predictions, predicting(working)),
        _top_films(predicted, is_rated, top, names, user),
    ]
    if film is not None:
        _highlight(chain, working, user, film)
    return chain


def written_sum(working: Working, user: int, film: int) -> str:
    """The arithmetic behind one prediction."""
    cell = (user, film) if working.recipe.by == "user" else (film, user)
    base, _, weights, values = working.sum_for(*cell)
    text = f"{number(base)} (the row's mean, for want of a neighbour)"
    if len(weights):
        products = [f"{_term(s)} × {_term(value)}" for s, value in zip(weights, values, strict=True)]
        average = f"({' + '.join(products)}) / ({' + '.join(map(number, abs(weights)))})"
        text = f"{number(base)} + {average}" if base else average
    if working.recipe.measure == "pearson":
        text = f"{working.lowest:g} + {working.span:g} × ({text})"
    return f"{text} = {number(working.predictions[cell])}"


def _term(value: float) -> str:
    return f"({number(value)})" if number(value).startswith("−") else number(value)


def _window(working: Working, user: int, top: Sequence[int]) -> tuple[list[int], list[int]]:
    """The user and those most like them; some of their favourites, and their top films."""
    table = working.table
    likeness = working.similarities[user] if working.recipe.by == "user" else (table > 0) @ table[user]
    users = list(dict.fromkeys([user, *np.argsort(-likeness, kind="stable")[: WINDOW[0] - 1].tolist()]))
    half = WINDOW[1] // 2
    favourites = top_n(table[user], table[user] > 0, half, (table > 0).sum(axis=0)).tolist()
    return users, [*favourites, *top[:half]]


def _ratings_list(table: np.ndarray, names: Names, user: int) -> Matrix:
    users, films = np.nonzero(table)
    listing = Matrix(
        "The ratings",
        np.column_stack([users + 1, films + 1, table[users, films]]),
        "(user, film, stars)",
        "This is all that is known: who gave how many stars to what. Users and films are numbered by place.",
        rows=[""] * len(users),
        columns=["user", "film", "stars"],
        shown_rows=np.flatnonzero(users == user)[: WINDOW[0]].tolist(),
        id_columns=2,
    )
    labels = {row: f"{names.users[users[row]]} · {names.films[films[row]]}" for row in listing.window()[0]}
    return replace(listing, rows=[labels.get(row, "") for row in range(len(users))])


def _top_films(
    predicted: np.ndarray, is_rated: np.ndarray, top: Sequence[int], names: Names, user: int
) -> Matrix:
    passed_over = top_n(
        predicted, is_rated & (predicted >= predicted[top].min(initial=np.inf)), MOST_STRUCK, predicted
    )
    films = sorted([*top, *passed_over.tolist()], key=lambda film: -predicted[film])
    places = [top.index(film) + 1 if film in top else np.nan for film in films]
    return Matrix(
        f"The top {len(top)} for {names.users[user]}",
        np.column_stack([places, predicted[films]]),
        "sort P, and strike out where M = 1",
        "Rated films often score highest. They are struck out first, so the list is still full.",
        rows=[names.films[film] for film in films],
        columns=["place", "predicted"],
        shown_rows=range(len(films)),
        struck={(row, 1) for row, film in enumerate(films) if is_rated[film]},
        id_columns=1,
    )


def _highlight(chain: list[Matrix], working: Working, user: int, film: int) -> None:
    _, table, scaled, similarities, mask, centred, predictions, _ = chain
    by_user, skips_gaps = working.recipe.by == "user", working.recipe.skips_gaps
    row, column = (user, film) if by_user else (film, user)
    neighbours = working.sum_for(row, column).neighbours.tolist()
    used = {(neighbour, column) for neighbour in neighbours}
    used = used or {(row, rated) for rated in np.flatnonzero(working.mask[row]).tolist()}
    table.highlighted = {cell if by_user else cell[::-1] for cell in used}
    similarities.highlighted = {(row, neighbour) for neighbour in neighbours}
    scaled.highlighted = (mask if skips_gaps else centred).highlighted = used
    predictions.highlighted = {(row, column)}
