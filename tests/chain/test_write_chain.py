import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import eye_array

from recommender.chain import Matrix, write_chain


def test_it_works_without_django(tmp_path):
    code = (
        "import sys; from recommender.chain import write_chain;"
        "write_chain([('First', [[1, 2], [3, 4.5]]), ('Second', [-1, float('nan')])], sys.argv[1]);"
        "assert 'django' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "chain.html"], check=True)
    page = (tmp_path / "chain.html").read_text()
    assert page.index("First") < page.index(">4.5<") < page.index("Second") < page.index(">−1<")
    assert "http" not in page


def test_a_large_matrix_is_an_overview_and_a_window(tmp_path):
    write_chain(
        {"Big": eye_array(2000), "Empty": np.zeros((0, 50)), "Odd": [np.inf, 1e-9]}, tmp_path / "c.html"
    )
    page = (tmp_path / "c.html").read_text()
    assert "2,000 × 2,000" in page
    assert page.count("data:image/png") == 1
    assert len(page) < 50_000


def test_markup_stays_text(tmp_path):
    text = '"><script>'
    write_chain([Matrix(text, [[1]], text, text, [text], [text])], tmp_path / "c.html", title=text)
    assert "<script>" not in (tmp_path / "c.html").read_text()


@pytest.mark.parametrize(
    "given", [{"values": np.zeros((2, 2, 2))}, {"values": ["a"]}, {"values": [1], "rows": "ab"}]
)
def test_a_wrong_matrix_is_named(given):
    with pytest.raises(ValueError, match="'Mine'"):
        Matrix("Mine", **given)
