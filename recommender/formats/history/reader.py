import re
from collections.abc import Mapping

from recommender.formats.errors import FormatError
from recommender.formats.history import letterboxd_lists, netflix, trakt
from recommender.formats.history.entries import LIST, Entry, ImportFile, check_length, check_lines
from recommender.formats.history.questions import Answers, Question
from recommender.formats.history.sheets import read_sheet
from recommender.formats.history.sources import NETFLIX, NoHeader
from recommender.formats.history.statuses import status_in_name
from recommender.formats.history.viewings import with_turns
from recommender.formats.records import FilmRecord

_LEFT_OUT = "All of it was left out, as it has no column headed Title, IMDb ID or TMDB ID."


def read_history(texts: Mapping[str, str], answers: Answers | None = None) -> ImportFile:
    """Every row of what `unpack` gave, in order. Raises `Question` rather than guess."""
    answers = answers or Answers()
    check_lines(sum(_count_lines(text) for text in texts.values() if not _is_json(text)))
    profile = netflix.choose_profile(texts, answers.profile)
    source = ""
    unread_columns: list[tuple[str, list[str]]] = []
    unread_files = []
    entries: list[Entry] = []
    refusals: list[NoHeader] = []
    for name, text in texts.items():
        own_answers = answers.for_part(name)._replace(profile=profile)
        if letterboxd_lists.is_from_a_zip(name):
            own_answers = own_answers._replace(unrated=LIST)
        elif len(texts) > 1 and status_in_name(name):  # The answer is about the other parts.
            own_answers = own_answers._replace(unrated=None)
        try:
            history = _read_part(text.lstrip("\ufeff"), name, own_answers, is_alone=len(texts) == 1)
        except Question as question:
            question.part = name if len(texts) > 1 else ""
            question.answers = answers
            raise
        except NoHeader as refusal:
            refusals.append(refusal)
            unread_files.append(name)
            entries.append(Entry(name, 1, FilmRecord("", ""), "invalid", note=_LEFT_OUT))
            continue
        source = source or history.source
        entries += history.entries
        unread_columns += history.unread_columns
        check_length(len(entries))
    if len(entries) == len(refusals):
        raise refusals[0] if refusals else FormatError(f"There are no films in {', '.join(texts)}.")
    if source == NETFLIX:
        entries = netflix.with_series_told_apart(entries)
    elif source == "Trakt":
        entries = trakt.without_repeated_plays(entries)
    return ImportFile(source, with_turns(entries), unread_columns, unread_files)


def _read_part(text: str, name: str, answers: Answers, *, is_alone: bool) -> ImportFile:
    if not text or text.isspace():
        return ImportFile("", [])
    if _is_json(text):
        return trakt.read_trakt(text, name, answers, is_alone=is_alone)
    return read_sheet(text, name, answers)


def _is_json(text: str) -> bool:
    return bool(re.match(r"\ufeff*+\s*+(\{|\[\s*+([\]{\[]|$))", text))


def _count_lines(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
