"""Matrices as heat maps. The site's page and the standalone file share this markup and its stylesheet."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from recommender.chain.matrix import Cell, Matrix

SHADES = 8
LONGEST_SIDE = 320
# The stylesheet's colours for negative and positive cells.
COLD, WARM = (47, 127, 193), (226, 110, 46)


def write_chain(
    matrices: Iterable[Matrix | tuple[str, Any]] | Mapping[str, Any],
    path: str | Path,
    title: str = "A chain of matrices",
) -> None:
    """Write one HTML file that needs nothing else. Each matrix is a `Matrix`, or a (title, array) pair."""
    given = matrices.items() if isinstance(matrices, Mapping) else matrices
    chain = chain_html([matrix if isinstance(matrix, Matrix) else Matrix(*matrix) for matrix in given])
    style = files("recommender").joinpath("static/recsite/chain.css").read_text("utf-8")
    Path(path).write_text(
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="color-scheme" content="light dark"><title>{escape(title)}</title><style>{style}</style>'
        f'</head><body class="chain-file"><h1>{escape(title)}</h1>{chain}</body></html>\n',
        "utf-8",
    )


def chain_html(matrices: Sequence[Matrix], after: Mapping[int, str] | None = None) -> str:
    """`after` holds HTML to follow the matrices with those numbers, which start at 1."""
    links = (_link(n, matrix, (after or {}).get(n, "")) for n, matrix in enumerate(matrices, 1))
    return f'<ol class="chain">{"".join(links)}</ol>'


def number(value: float, places: int = 2) -> str:
    if np.isnan(value):
        return "·"
    text = f"{value:.{places}f}".rstrip("0").rstrip(".") if abs(value) < 1e7 else f"{value:.3g}"
    if text in ("0", "-0"):
        text = f"{value:.0e}" if abs(value) > 1e-6 and places > 2 else "0"
    return text.replace("-", "−")


def _link(place: int, matrix: Matrix, after: str) -> str:
    height, width = matrix.values.shape
    title = escape(matrix.title)
    parts = [f'<h2>{title} <span class="shape">{height:,} × {width:,}</span></h2>']
    if matrix.formula:
        parts.append(f'<p class="formula">{escape(matrix.formula)}</p>')
    if matrix.note:
        parts.append(f"<p>{escape(matrix.note)}</p>")
    if matrix.is_large and matrix.values.size:
        picture = overview_url(matrix.values[:, matrix.id_columns :])
        parts.append(
            f'<figure class="overview"><img src="{picture}" alt="An overview of {title}">'
            "<figcaption>The whole matrix, and below it a window of its numbers.</figcaption></figure>"
        )
    scroller = f'<div class="scroller" id="matrix-{place}" role="region" aria-label="{title}" tabindex="0">'
    return f'<li id="step-{place}">{"".join(parts)}{scroller}{_table(matrix)}</div>{after}</li>'


def _table(matrix: Matrix) -> str:
    rows, columns = matrix.window()
    shown = matrix.values[np.ix_(rows, columns)][:, matrix.id_columns :].astype(float)
    largest = np.abs(shown[np.isfinite(shown)]).max(initial=0) or 1
    head = "".join(f'<th scope="col">{_label(matrix.columns, column)}</th>' for column in columns)
    body = "".join(
        f'<tr><th scope="row">{_label(matrix.rows, row)}</th>'
        f"{''.join(_cell(matrix, (row, column), largest) for column in columns)}</tr>"
        for row in rows
    )
    return f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"


def _label(labels: Sequence[object] | None, position: int) -> str:
    return escape(str(position if labels is None else labels[position]))


def _cell(matrix: Matrix, cell: Cell, largest: float) -> str:
    value = float(matrix.values[cell])
    is_plain = np.isnan(value) or cell[1] < matrix.id_columns
    shade = 0 if is_plain else round(SHADES * min(abs(value) / largest, 1))
    classes = f"shade-{shade}"
    if value < 0:
        classes += " negative"
    if cell in matrix.highlighted:
        classes += " used"
    text = number(value, 2 if largest > 0.1 else 4)
    text = f"<s>{text}</s>" if cell in matrix.struck else text
    return f'<td class="{classes}">{matrix.wrap_cell(cell, text) if matrix.wrap_cell else text}</td>'


def overview_url(values: np.ndarray) -> str:
    """A PNG as a data URL. Each pixel is the mean of a block of cells, and zero is transparent."""
    from matplotlib.image import imsave  # Slow to import, and small matrices have no need of it.

    means = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    for axis, size in enumerate(values.shape):
        starts = np.arange(0, size, -(-size // LONGEST_SIDE))
        means = np.add.reduceat(means, starts, axis) / np.expand_dims(np.diff([*starts, size]), 1 - axis)
    sizes = np.abs(means)
    # The largest few are clipped, or a diagonal of ones would leave the rest invisible.
    full = np.quantile(sizes[sizes > 0], 0.98) if sizes.any() else 1
    pixels = np.dstack([np.where(means[..., None] < 0, COLD, WARM), 255 * np.minimum(sizes / full, 1)])
    picture = io.BytesIO()
    imsave(picture, pixels.astype(np.uint8), format="png", metadata={"Software": "recsite"})
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
