"""Undoing a slip. The state to go back to travels with the page, signed, so nothing is stored."""

from datetime import timedelta

from django.core import signing

from recommender.models import Film, User
from recommender.services.errors import Refusal
from recommender.services.standings import set_standings, standings_of

LIFETIME = timedelta(hours=1)


def checkpoint(user: User, film: Film) -> str:
    return signing.dumps(standings_of(user, [film.pk])[film.pk], salt=_salt(user, film))


def go_back(user: User, film: Film, token: str) -> None:
    try:
        standing = signing.loads(token, salt=_salt(user, film), max_age=LIFETIME)
    except signing.BadSignature:
        raise Refusal("It is too late to undo that. You can change it on the film's page.") from None
    set_standings(user, {film.pk: standing})


def _salt(user: User, film: Film) -> str:
    return f"undo:{user.pk}:{film.pk}"
