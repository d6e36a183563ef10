"""What people call a film that they have seen, or mean to: in a Status column, or in a list's name."""

import re

from anyascii import anyascii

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
# IMDb has only a few types, in several languages, so a part of a word is enough.
_IMDB_KIND = re.compile(
    r"seri|siri|episod|folge|capitulo|season|podcast|music ?video|clip|musikvideo"
    r"|video ?musical|game|jeu|juego|gioco|jogo|videospiel"
)
_KINDS = (
    "tv|television|serie|serien|serial|show|episode|episodio|folge|capitulo|season|podcast|musicvideo|clip"
    "|game|jeu|juego|gioco|jogo|videogioco|videospiel|book|novel|manga|manhwa|comic|album|song"
    "|buch|livre|libro|livro"
)
_SORTS = (
    "tv|television|televisee?|fernseh|de|mini|limited|web|anime|animated|docu|documentary|reality|drama"
    "|comedy|podcast|video|board|pc|e|audio|light|graphic"
)
# People's own words count only as a whole: "Bond series" and "Serial killer" are kinds of film.
_OWN_KIND = re.compile(rf"(?:{_SORTS}){{0,3}}(?:{_KINDS})s?(?:{_SORTS}){{0,2}}|tv(?:serie|show).*")
_NAME_FILLER = re.compile(r"\.[a-z]+$|(?<![a-z])(my|and|list|log|ratings?|rated|read|export|copy)(?![a-z])")

_SEASON = "season|series|staffel|saison|temporada|stagione|seizoen|sasong|saeson|sesong|sezon|kausi"
_EPISODE = "episode|episodio|folge|aflevering|avsnitt|afsnit|odcinek|jakso|capitulo"
# Star Wars' episodes have Roman numerals, and a film's "Part 2" ends its title.
_EPISODE_TITLE = re.compile(
    rf"\(({_EPISODE}) \d+\)$|(^|: )({_EPISODE}) \d+$|: ({_SEASON}) \d+\b"
    r"|: (limited series|mini-?series?|(part|parte|partie|teil|volume|book|collection) \d+) ?: "
    r"|^(?P<series>[^:]+): (?P=series)( \d+)?: "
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
    raise Question(
        "Are the films without a rating ones that you have seen, your watchlist, or a list?", "unrated"
    )


def is_other_kind(cell: str, *, is_imdbs: bool = False) -> bool:
    """Whether a cell of a column such as Type names something that is not a film."""
    words = anyascii(cell[:60]).lower()
    if is_imdbs and _IMDB_KIND.search(words):
        return True
    return bool(_OWN_KIND.fullmatch(re.sub(r"[^a-z]", "", words)))


def is_film_kind(cell: str) -> bool:
    return bool(re.search(r"(?i)movie|film", anyascii(cell[:60])))


def other_kind_in_name(name: str) -> bool:
    """Whether a file or sheet is called "TV", "Shows to watch" or the like, but not "Films and TV"."""
    return is_other_kind(without_statuses(_NAME_FILLER.sub("", own_name(name).lower())))


def is_episode_title(title: str) -> bool:
    """As Netflix writes them: "Harbour Ward: Season 2: Old Wounds"."""
    return bool(_EPISODE_TITLE.search(anyascii(title).lower()))
