"""Wikidata's words for genres, series, countries, languages and age ratings, put into the site's."""

import re
from collections.abc import Iterable, Mapping

# Wikidata has thousands of genres, but their names are made of few words: "romantic comedy film".
_GENRE_WORDS = {
    "Action": "action|martial arts|kung fu|superhero|wuxia|samurai|swashbuckler",
    "Adventure": "adventure|swashbuckler|pirate|treasure hunt|survival",
    "Animation": "animated|animation|anime|stop.motion",
    "Children": "children's|family",
    "Comedy": "comedy|tragicomedy|dramedy|parody|satire|satirical|slapstick|mockumentary|farce",
    "Crime": "crime|gangster|heist|mafia|yakuza|police|neo-noir",
    "Documentary": "documentary|concert|rockumentary",
    "Drama": "drama|melodrama|docudrama|dramedy|tragicomedy|tragedy|biographical|coming-of-age",
    "Fantasy": "fantasy|fairy tale|sword and sorcery",
    "Film-Noir": "film noir",
    "Horror": "horror|slasher|zombie|splatter|vampire|giallo",
    "Musical": "musical",
    "Mystery": "mystery|detective|whodunit",
    "Romance": "romance|romantic",
    "Sci-Fi": "science fiction|cyberpunk|dystopian|post-apocalyptic|space opera|time.travel|kaiju",
    "Thriller": "thriller|suspense|spy",
    "War": "war",
    "Western": "western",
}
# Phrases that hold one of those words without meaning its genre.
_NOT_GENRES = (
    r"(live|direct|affirmative).action",
    r"(non|pseudo|semi|mock|fake)[ -]\w+",
    r"\w+.(influenced|inspired|styled?)",
    r"(based on|adaptation of|adapted from) .*",
    r"(pre|post|inter|cold|class|gang|drug).war",
    r"(?<=war )crime",
    r"dysfunctional family|family(?= (melo)?drama| saga)|(?<=crime )family",
    r"survival(?= horror)",
    r"(planetary|scientific|chivalric) romance",
    r"western(?= animation)",
    r"(sexual|erotic) fantasy",
    r"mystery play",
)
# "Part of the series" also holds lists, polls and all that a studio or a channel has made.
_NOT_SERIES = (
    r"^lists? of\b",
    r"\b(filmography|productions|canon|classics|comedies)$",
    r"\b(studios?|animation|pictures|channel|entertainment|netflix)\b.*\b(films?|movies?|features|shorts)$",
    r"\b(feature|original|animated) (films|movies)$",
    r"\b(greatest|best|top \d+|\d+ years)\b.*\b(films|movies)\b",
)
_COUNTRIES = {
    "United States of America": "United States",
    "People's Republic of China": "China",
    "Republic of China": "Taiwan",
    "Republic of Korea": "South Korea",
    "Kingdom of the Netherlands": "Netherlands",
    "Kingdom of Denmark": "Denmark",
    "Kingdom of Italy": "Italy",
    "Republic of Ireland": "Ireland",
    "German Democratic Republic": "East Germany",
    "Czechia": "Czech Republic",
    "British Hong Kong": "Hong Kong",
    "British Raj": "India",
    "Empire of Japan": "Japan",
    "Russian Empire": "Russia",
    "Polish People's Republic": "Poland",
    "Socialist Federal Republic of Yugoslavia": "Yugoslavia",
    "State of Palestine": "Palestine",
    "United Kingdom of Great Britain and Ireland": "United Kingdom",
    **dict.fromkeys(["German Empire", "German Reich", "Nazi Germany", "Weimar Republic"], "Germany"),
}
_LANGUAGES = {
    **dict.fromkeys(
        ["American English", "British English", "Australian English", "Canadian English"], "English"
    ),
    **dict.fromkeys(["Standard Chinese", "Mandarin Chinese", "Standard Mandarin", "Putonghua"], "Mandarin"),
    **dict.fromkeys(["Brazilian Portuguese", "European Portuguese"], "Portuguese"),
    "Mexican Spanish": "Spanish",
    "Quebec French": "French",
    "Egyptian Arabic": "Arabic",
    "Modern Greek": "Greek",
    "Yue Chinese": "Cantonese",
    "Bangla": "Bengali",
}
_NOT_LANGUAGES = {"no linguistic content", "multiple languages", "silent film"}
# The ratings whose names hold no age.
_AGES = {"G": 0, "U": 0, "Uc": 0, "AL": 0, "PG": 8, "R": 17, "NC-17": 18, "X": 18}
AGE_BOARDS = ("bbfc", "mpa", "fsk", "kijkwijzer")


def genres_from(labels: Iterable[str]) -> tuple[str, ...]:
    misleading = rf"\b({'|'.join(_NOT_GENRES)})\b"
    text = "; ".join(re.sub(misleading, "", label.lower()) for label in labels)
    return tuple(genre for genre, words in _GENRE_WORDS.items() if re.search(rf"\b({words})\b", text))


def series_from(labels: Iterable[str]) -> str:
    """The first that is a run of films that belong together."""
    return next((label for label in labels if not re.search("|".join(_NOT_SERIES), label.lower())), "")


def countries_from(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_COUNTRIES.get(label, label) for label in labels))


def languages_from(labels: Iterable[str]) -> tuple[str, ...]:
    names = (_LANGUAGES.get(label, label) for label in labels if label not in _NOT_LANGUAGES)
    return tuple(dict.fromkeys(name.removesuffix(" language") for name in names))


def age_from(labels_by_board: Mapping[str, Iterable[str]]) -> int | None:
    """The strictest rating from the first of `AGE_BOARDS` that has rated the film."""
    for board in AGE_BOARDS:
        if ages := [age for label in labels_by_board.get(board, ()) if (age := _age(label)) is not None]:
            return max(ages)
    return None


def _age(label: str) -> int | None:
    named = next((_AGES[word] for word in label.split() if word in _AGES), None)
    number = re.search(r"(?<![0-9])(1[0-8]|[0-9])(?![0-9])", label)
    return int(number[1]) if named is None and number else named
