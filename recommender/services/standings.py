"""All that a member has said about a film, as a value that can be shown, or put back to undo a change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TypedDict

from django.db import transaction

from recommender.engine.threads import spans
from recommender.models import Mark, Rating, User
from recommender.services import changes

FILMS_A_QUERY = 5000


class Standing(TypedDict):
    """Fit for JSON, so dates are ISO text. `marks` maps each kind to its date."""

    stars: float | None
    rated_at: str | None
    marks: dict[str, str | None]


def blank() -> Standing:
    return {"stars": None, "rated_at": None, "marks": {}}


def standings_of(user: User, film_ids: Iterable[int]) -> defaultdict[int, Standing]:
    ids, standings = list(film_ids), defaultdict[int, Standing](blank)
    for span in spans(len(ids), FILMS_A_QUERY):
        ratings = Rating.objects.filter(user=user, film__in=ids[span])
        for film_id, stars, when in ratings.values_list("film", "stars", "rated_at"):
            standings[film_id].update({"stars": stars, "rated_at": as_text(when)})
        marks = Mark.objects.filter(user=user, film__in=ids[span])
        for film_id, kind, when in marks.values_list("film", "kind", "marked_at"):
            standings[film_id]["marks"][kind] = as_text(when)
    return standings


@transaction.atomic
def set_standings(user: User, standings: Mapping[int, Standing]) -> None:
    """Replace what the user has said about each of these films, with one refresh for them all."""
    if not standings:
        return
    changes.touch_users([user.pk])
    ids, before = list(standings), standings_of(user, standings)
    changes.request_rebuild(ratings=sum(before[film]["stars"] != standings[film]["stars"] for film in ids))
    for span in spans(len(ids), FILMS_A_QUERY):
        Rating.objects.filter(user=user, film__in=ids[span]).delete()
        Mark.objects.filter(user=user, film__in=ids[span]).delete()
    Rating.objects.bulk_create(
        Rating(user=user, film_id=film_id, stars=standing["stars"], rated_at=as_date(standing["rated_at"]))
        for film_id, standing in standings.items()
        if standing["stars"]
    )
    Mark.objects.bulk_create(
        Mark(user=user, film_id=film_id, kind=kind, marked_at=as_date(when))
        for film_id, standing in standings.items()
        for kind, when in standing["marks"].items()
    )


def as_text(when: datetime | None) -> str | None:
    return when.isoformat() if when else None


def as_date(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
