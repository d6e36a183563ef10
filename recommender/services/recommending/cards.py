"""Films and recommendations as plain data, which the API sends as it is, from the cache."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict, cast

from django.contrib.humanize.templatetags.humanize import apnumber
from django.db import connection

from recommender.engine.reasons import Reason
from recommender.engine.recommender import Pick
from recommender.models import Dataset, Film, FilmSource
from recommender.models.fields import names_in

OPENINGS = {
    "directors": "Directed by {0}",
    "cast": "With {0}",
    "series": "Part of {0}",
    "genres": "{0}",
    "labels": "{0}",
    "countries": "From {0}",
    "languages": "In {0}",
    "genre_and_country": "{0} from {1}",
    "tags": "Tagged {0}",
    "shortlist": "On the shortlist “{0}”",
    "words": "Its title or description touches on {0}",
    "genre_and_year": "{0} from {1}",
    "tone": "{0}",
    "tone_and_genre": "{0} {1}",
    "decade": "From the {0}s",
    "critics": "Critics give it {0} out of 100",
}
# These say all that there is to say, but for the titles that may follow.
SAYINGS = {
    "acclaim": "Highly rated elsewhere",
    "new_and_praised": "New, and critics love it",
    "new_and_acclaimed": "New, and highly rated",
    "new": "A recent release",
    "added": "New here",
    "awards": "An award winner",
    "watchlist": "On your watchlist",
    "popular": "Popular with others here",
    "well_known": "Widely seen",
    "like_minds": "Chosen by people who share your taste",
    "fame": "One of the best known that fit",
    "title": "Its title or its people are what you typed",
    "meaning": "Its description is close to what you asked for",
    "sequel": "From the same series as ",
    "fans": "Often liked by those who like ",
    "story": "Its description is close to that of ",
}
KINDS = ("ratings", *OPENINGS, *SAYINGS)
BECAUSE = {
    "liked": "Because you liked",
    "seen": "Because you have seen",
    "watchlist": "Because you want to see",
    "interest": "Because of your interest in",
}
SEVERAL = {
    "liked": "{} of your favourites",
    "seen": "{} films that you have seen",
    "watchlist": "{} films on your watchlist",
    "interest": "{} others that interested you",
}
# For these a title says more than a count does.
NAMES_A_FILM = ("directors", "cast", "series", "labels")
NEED_THE = ("United ", "Soviet ", "Netherlands", "Philippines", "Czech Republic", "People's ")


class FilmCard(TypedDict):
    id: int
    title: str
    year: int | None
    genres: list[str]
    imdb_id: str | None
    tmdb_id: int | None


class ReasonCard(TypedDict):
    """`text` ends with the titles of `movies`."""

    kind: str
    names: list[str]
    text: str
    movies: list[FilmCard]


class Recommendation(TypedDict):
    movie: FilmCard
    score: float
    predicted_rating: float
    is_guess: bool
    because: list[FilmCard]
    reason: ReasonCard | None


SCORE_DECIMALS = 4
FIELDS = tuple(FilmCard.__annotations__)
_SELECT = f"SELECT {', '.join(FIELDS)} FROM {Film._meta.db_table}"


def card_of(film: Film) -> FilmCard:
    return _card(getattr(film, field) for field in FIELDS)


def as_listed(card: FilmCard, facts: Mapping[str, Any]) -> FilmCard:
    """The card as a client sees it, with what it says of its item in place of what the site says."""
    return cast(FilmCard, {name: facts.get(name, value) for name, value in card.items()})


def cards_by_id(film_ids: Iterable[int], dataset_id: int | None = None) -> dict[int, FilmCard]:
    """Plain SQL, because every uncached list runs it, and the ORM would take a third of that call's time."""
    ids = [int(film_id) for film_id in film_ids] or [0]
    with connection.cursor() as cursor:
        cursor.execute(f"{_SELECT} WHERE id IN ({', '.join(map(str, ids))})")
        rows = cursor.fetchall()
    cards = {
        pk: _card((pk, title, year, names_in(genres), *outside)) for pk, title, year, genres, *outside in rows
    }
    if dataset_id is None:
        return cards
    items = FilmSource.objects.filter(dataset=dataset_id, dataset__kind=Dataset.Kind.CLIENT, film__in=cards)
    own = dict(items.order_by("-pk").values_list("film", "facts"))
    return {pk: as_listed(card, own.get(pk, {})) for pk, card in cards.items()}


def cards_in_order(film_ids: Iterable[int], dataset_id: int | None = None) -> list[FilmCard]:
    ids = list(film_ids)
    cards = cards_by_id(ids, dataset_id)
    return [cards[film_id] for film_id in ids if film_id in cards]


def recommendations_from(picks: list[Pick], dataset_id: int | None) -> list[Recommendation]:
    """A film deleted a moment ago is dropped; the stamps that the list is cached under are stale too."""
    named = {film_id for pick in picks if pick.reason for film_id in named_films(pick.reason)}
    cards = cards_by_id(named.union(*((pick.film_id, *pick.because) for pick in picks)), dataset_id)
    return [
        {
            "movie": cards[pick.film_id],
            "score": round(pick.score, SCORE_DECIMALS),
            "predicted_rating": round(pick.stars, 2),
            "is_guess": pick.is_guess,
            "because": [cards[film_id] for film_id in pick.because if film_id in cards],
            "reason": _reason_card(pick.reason, cards) if pick.reason else None,
        }
        for pick in picks
        if pick.film_id in cards
    ]


def film_ids_in(results: list[Recommendation]) -> Iterator[int]:
    for pick in results:
        named = pick["reason"]["movies"] if pick["reason"] else []
        yield from (card["id"] for card in (pick["movie"], *pick["because"], *named))


def reason_cards(reasons: list[Reason]) -> list[ReasonCard | None]:
    """None for one that names a film which has just been deleted."""
    cards = cards_by_id(film_id for reason in reasons for film_id in named_films(reason))
    return [_reason_card(reason, cards) for reason in reasons]


def _reason_card(reason: Reason, cards: dict[int, FilmCard]) -> ReasonCard | None:
    named = named_films(reason)
    if not cards.keys() >= set(named):
        return None
    films = [cards[film_id] for film_id in named]
    text = in_words(reason, [film["title"] for film in films])
    return {"kind": reason.kind, "names": list(reason.names), "text": text, "movies": films}


def _card(values: Iterable[object]) -> FilmCard:
    return cast(FilmCard, {k: None if v == "" else v for k, v in zip(FIELDS, values, strict=True)})


def named_films(reason: Reason) -> tuple[int, ...]:
    """The films whose titles end the sentence."""
    if reason.kind == "ratings":
        return reason.film_ids
    return reason.film_ids[:1] if reason.kind in NAMES_A_FILM or len(reason.film_ids) < 3 else ()


def in_words(reason: Reason, titles: Sequence[str]) -> str:
    """`titles` are those of `named_films`."""
    if reason.kind in SAYINGS:
        return SAYINGS[reason.kind] + "".join(titles)
    if reason.kind == "ratings":
        return f"{BECAUSE[reason.tie]} {' and '.join(titles)}"
    opening = OPENINGS[reason.kind].format(*_names_in_words(reason))
    if not reason.film_ids:
        return opening
    kin = titles[0] if titles else SEVERAL[reason.tie].format(apnumber(len(reason.film_ids)))
    return f"{opening}, like {kin}"


def _names_in_words(reason: Reason) -> list[str]:
    if reason.kind == "genres":
        return [" and ".join(reason.names)]
    if reason.kind in ("tone", "tone_and_genre"):
        return [reason.names[0].capitalize(), *map(str.lower, reason.names[1:])]
    if reason.kind in ("countries", "genre_and_country"):
        return [f"the {name}" if name.startswith(NEED_THE) else name for name in reason.names]
    return [name.removeprefix("list of ") for name in reason.names]  # Wikidata has these as series.
