"""What people call a film that they have seen, or mean to: in a Status column, or in a list's name."""

import re

from recommender.formats.history.questions import Answers, Question
from recommender.formats.tables import heading_key

_WORDS = {
    "seen": "seen watched rewatched completed complete finished done viewed checkins gesehen vu visto",
    "watchlist": "watchlist wishlist towatch tosee tobewatched wanttowatch wanttosee plantowatch "
    "planned planning unwatched unseen notwatched notseen notyet notstarted watchlater backlog queued",
    "dismissed": "dismissed notinterested notinteresting",
    "liked": "liked",
}
_STATUSES = {word: status for status, words in _WORDS.items() for word in words.split()}
# What trackers mean by a film that was begun. In a sheet of one's own, these words could mean anything.
_BEGUN = dict.fromkeys(("watching", "inprogress", "hold", "onhold", "paused"), "watchlist")
TRACKERS_STATUSES = _BEGUN | {"dropped": "dismissed", "repeating": "seen"}
_ANY_STATUS = re.compile("|".join(sorted([*_STATUSES, "watching"], key=len, reverse=True)))
_YES = {"yes", "y", "true", "x", "1", "✓", "✔", "✅"}
_NO = {"no", "n", "false", "0"}
_TICKS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_FILLER = re.compile(
    r"(?i)\.(csv|tsv|txt|xlsx|json)$|[0-9]"
    r"|(?<![a-z])(my|i|have|films?|movies?|titles|export|copy|imdb|tmdb|trakt|letterboxd)(?![a-z])"
)


def status_named(cell: str) -> str | None:
    return _STATUSES.get(heading_key(cell))


def tick_in(cell: str) -> bool | None:
    """Yes or no, from a column such as "Watched?"."""
    return _TICKS.get(cell.lower().strip("\ufe0f"))


def own_name(name: str) -> str:
    """A file's name without its folder, or a sheet's without its workbook."""
    return re.split(r"/|, sheet ", name)[-1]


def without_statuses(words: str) -> str:
    return _ANY_STATUS.sub("", heading_key(words))


def status_in_name(name: str) -> str | None:
    """What a file's or sheet's name says, if it says that and no more: "never seen" is not "seen"."""
    return status_named(_FILLER.sub("", own_name(name)))


def status_in_sites_name(name: str) -> str | None:
    """Sites add the member's name and the date, as in `watchlist-ada-2024-01-31-utc.csv`."""
    word = re.search(r"(?<![a-z])(watchlist|watched)(?![a-z])", name.rpartition("/")[2].lower())
    return status_named(word[0]) if word else status_in_name(name)


def status_of_list(named: str | None, answers: Answers) -> str:
    """What a list without ratings is, by its owner's word or else by what it is `named`."""
    if status := answers.unrated or named:
        return status
    raise Question("Are the films without a rating ones that you have seen, or your watchlist?", "unrated")
