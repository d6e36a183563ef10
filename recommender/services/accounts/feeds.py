"""A member's top films, watchlist or lists at a secret address, as Radarr's custom list reads them."""

from dataclasses import replace
from typing import Any

from django.urls import reverse

from recommender.engine.lists.filters import USUAL_LENGTH, Filters
from recommender.models import Feed, Film, Mark, User
from recommender.services.accounts import promotions
from recommender.services.base.secrets import digest, new_secret
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries, keeping
from recommender.services.recommending import lists, live_model, offers
from recommender.services.recommending.profiles import profile_of


class NothingToFeed(Exception):
    """Given an empty list, or one with no TMDB id, Radarr may clean out a whole library."""


def renew_feed(user: User) -> str:
    """Replace the feed's secret, and return its path, which is not stored."""
    secret = new_secret()
    with promotions.adding_a_way_in(user):
        Feed.objects.update_or_create(user=user, defaults={"digest": digest(secret)})
    return reverse("feed", args=[secret])


def revoke_feed(user: User) -> None:
    Feed.objects.filter(user=user).delete()


def owner_of(secret: str) -> User | None:
    return User.objects.filter(feed__digest=digest(secret), is_active=True).first()


def feed_items(user: User, n: int | None, filters: Filters, source: str = "top") -> list[dict[str, Any]]:
    """The `source` is "top", "watchlist" or a list's id."""
    if source == "top":
        picks = lists.top_list(user, n or USUAL_LENGTH, filters=filters)["results"]
        film_ids = [pick["movie"]["id"] for pick in picks]
    else:
        film_ids = _within(filters, user, _chosen(user, source))[:n]
    items = _items(film_ids)
    if not items:
        raise NothingToFeed(_why_empty(source, filters))
    if not any("id" in item for item in items):
        raise NothingToFeed("No film on this list has a TMDB id, so Radarr could use none of it.")
    if source == "top":
        offers.record(user, film_ids)
    return items


def _items(film_ids: list[int]) -> list[dict[str, Any]]:
    """Without unknown ids: one null makes Radarr refuse the whole list."""
    rows = Film.objects.filter(pk__in=film_ids).values_list("pk", "tmdb_id", "title", "imdb_id")
    by_id = {pk: {"id": tmdb_id, "title": title, "imdb_id": imdb_id} for pk, tmdb_id, title, imdb_id in rows}
    items = (by_id[film_id] for film_id in film_ids if film_id in by_id)
    return [{name: value for name, value in item.items() if value} for item in items]


def _why_empty(source: str, filters: Filters) -> str:
    if source == "top":
        limits = "these filters and your preferences" if filters else "your preferences"
        cause = f"No film is left to recommend within {limits}"
    else:
        name = "watchlist" if source == "watchlist" else "list"
        cause = f"No film on your {name} passes these filters" if filters else f"Your {name} is empty"
    return f"{cause}. This is an error so that Radarr does not clean out its library."


def _chosen(user: User, source: str) -> list[int]:
    if source == "watchlist":
        return lists.marked_films(user, Mark.Kind.WATCHLIST)
    return entries.film_ids_of(user, keeping.lists_of(user).get(pk=source))


def _within(filters: Filters, user: User, film_ids: list[int]) -> list[int]:
    """Radarr should keep every film that they chose, so their lasting preferences play no part."""
    if filters.gems:
        raise Refusal("Only your top films can be narrowed to hidden gems.", field="gems")
    if not filters:
        return film_ids
    recommender = live_model.current().recommender
    profile = replace(profile_of(user), limits=Filters(age=user.age_limit))
    allowed = set(recommender.catalogue.ids[recommender.fitting(profile, filters)].tolist())
    return [film_id for film_id in film_ids if film_id in allowed]
