import re
from collections.abc import Mapping

from recommender.formats.errors import FormatError
from recommender.formats.history.entries import Answers, History, check_length
from recommender.formats.history.sheets import read_sheet
from recommender.formats.history.trakt import read_trakt


def read_history(texts: Mapping[str, str], answers: Answers | None = None) -> History:
    """Every row of what `unpack` gave, in order. Raises `Question` rather than guess."""
    source, entries = "", []
    for name, text in texts.items():
        text = text.lstrip("\ufeff")
        if text.strip():
            is_json = re.match(r"\s*(\{|\[\s*[\]{\[]|\[\s*$)", text)
            source, read = read_trakt(text, name) if is_json else read_sheet(text, name, answers or Answers())
            entries += read
            check_length(len(entries))
    if not entries:
        raise FormatError(f"There are no films in {', '.join(texts)}.")
    return History(source, entries)
