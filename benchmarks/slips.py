"""How often a search with one slip in a well-known title puts that film first."""

import random
from string import ascii_lowercase

from recommender.models import Film
from recommender.services.browsing import search

WELL_KNOWN = 500
KINDS = ("dropped", "added", "changed", "swapped")


def with_slip(title: str, kind: str, chance: random.Random) -> str | None:
    """The title with a slip at one of its letters, or None if it has no two different letters in a row."""
    places = [n for n in range(len(title) - 1) if title[n : n + 2].isalpha() and title[n] != title[n + 1]]
    if not places:
        return None
    place = chance.choice(places) + (0 if kind == "swapped" else chance.randrange(2))
    before, letter, after = title[:place], title[place], title[place + 1 :]
    other = chance.choice(ascii_lowercase.replace(letter, ""))
    return {
        "dropped": before + after,
        "added": before + other + letter + after,
        "changed": before + other + after,
        "swapped": before + after[:1] + letter + after[1:],
    }[kind]


def share_first(kind: str, seed: int, well_known: int = WELL_KNOWN) -> float:
    """Of the most rated films, the share that come first. A namesake in first place counts as a miss."""
    chance, films, firsts = random.Random(f"{kind} {seed}"), Film.objects.listed(), []
    for film in films.order_by("-rating_count", "pk")[:well_known]:
        if text := with_slip(film.title.lower(), kind, chance):
            firsts.append(list(search.search(films, text)[:1]) == [film])
    return sum(firsts) / len(firsts)
