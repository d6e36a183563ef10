"""What members are told about each method that they can choose."""

from typing import NamedTuple

from recommender.services.recommending.explanations import Explanation

WORTH_A_REMARK = 0.6
WORTH_A_ROW = 0.005


class About(NamedTuple):
    """`input`, `weight` and `offset` name the parts of a score on the "Why?" page."""

    summary: str
    input: str
    weight: str
    offset: str = ""
    starts_from_average: bool = False

    def offset_rows(self, why: Explanation) -> list[tuple[str, float]]:
        """The parts of a score that come from no single rating."""
        if not why.is_scored:
            return [("This film is too new here to have a score", 0)]
        if not self.starts_from_average:
            return [(self.offset, why.offset)] if self.offset else []
        if why.average is None:
            return [("Everyone’s average", why.offset)]
        label = "Your own average"
        if why.omits_ratings:
            label += ", without films that are new here"
        return [(label, why.average), (self.offset, why.offset - why.average)]


_PREFERENCE = "(stars − {neutral:g}) / 3, so {neutral:g} stars are neutral"
ABOUT = {
    "best-match": About(
        "Learns from everyone’s ratings, and from what your films have in common.",
        f"{_PREFERENCE}, times a factor that is larger for your more recent ratings",
        "how much liking that film foretells liking this one, learned from everyone’s ratings",
        "Popularity",
    ),
    "user-knn": About(
        "What the people most like you enjoyed.",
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
        "You count as one of your own neighbours, with unrated as zero",
        starts_from_average=True,
    ),
    "popular": About("What most people liked, whatever your taste.", "", "", "People who liked it"),
}


class Part(NamedTuple):
    label: str
    weights: tuple[str, ...]
    if_high: str = ""
    if_low: str = ""


PARTS = (
    Part(
        "Other people’s ratings",
        ("co_ratings", "known_co_ratings", "bare_co_ratings"),
        if_low="your ratings point elsewhere",
    ),
    Part("Its genres", ("genres",), if_low="you seldom choose its genres"),
    Part("Its countries and languages", ("countries", "languages")),
    Part("Its director", ("directors",)),
    Part("Its cast", ("cast",)),
    Part("Its labels", ("labels",)),
    Part("Its series", ("series",)),
    Part(
        "What your films have in common", ("focus", "rare_focus"), if_low="it is like the films you disliked"
    ),
    Part("How you rated films with its traits", ("opinions",)),
    Part(
        "Its year",
        ("era", "unrated_era", "era_focus"),
        "It is from years that you like",
        "you seldom choose films of its years",
    ),
    Part("How well known it is", ("fame",), "It is widely seen", "few people have seen it"),
    Part("How popular it is here", ("popularity",)),
    Part("How well known your films are", ("taste_for_fame",)),
    Part("Its average elsewhere", ("acclaim",)),
    Part("An allowance for having no ratings here", ("unrated",)),
    Part("How much its makers’ other films are rated", ("pedigree",)),
)


def rows(amounts: dict[str, float]) -> list[tuple[str, float]]:
    return [(part.label, total) for part, total in _totals(amounts) if abs(total) >= WORTH_A_ROW]


def remarks(amounts: dict[str, float]) -> list[str]:
    totals = _totals(amounts)
    good = [part.if_high for part, total in totals if part.if_high and total > WORTH_A_REMARK]
    bad = [part.if_low for part, total in totals if part.if_low and total < -WORTH_A_REMARK]
    return good + [f"Against it: {'; '.join(bad)}"] * bool(bad)


def _totals(amounts: dict[str, float]) -> list[tuple[Part, float]]:
    return [(part, sum(amounts.get(name, 0) for name in part.weights)) for part in PARTS]
