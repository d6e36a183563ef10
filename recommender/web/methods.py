"""What members are told about each method that they can choose."""

from typing import NamedTuple


class About(NamedTuple):
    """`input`, `weight` and `offset` name the parts of a score on the "Why?" page."""

    summary: str
    input: str
    weight: str
    offset: str = ""


_PREFERENCE = "(stars − 2) / 3, so two stars are neutral"
ABOUT = {
    "best-match": About(
        "Learns how much each film says about every other.",
        f"{_PREFERENCE}, and recent ratings count a little more",
        "how much liking that film foretells liking this one, learned from everyone’s ratings",
        "Popularity",
    ),
    "user-knn": About(
        "What the fifty people most like you enjoyed.",
        _PREFERENCE,
        "how strongly the people most like you tie that film to this one",
    ),
    "item-knn": About(
        "Films that the same people rate the same way as yours.",
        _PREFERENCE,
        "the cosine between the two films’ ratings",
    ),
    "textbook-pearson": About(
        "The tutorials’ method. It counts unrated as zero, so its predicted stars run low.",
        "your stars, scaled from 0 to 1",
        "what that rating adds, through your correlation with everyone else",
        "Your own average",
    ),
    "popular": About("What most people liked, whatever your taste.", "", "", "People who liked it"),
}
