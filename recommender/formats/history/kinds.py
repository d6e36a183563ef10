"""Telling series, books and the like from films: by a Type cell, a sheet's name or an episode's title."""

import re

from anyascii import anyascii

from recommender.formats.history.statuses import own_name, without_statuses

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
