"""A member's top films at a secret address, in the shape that Radarr's custom list reads."""

from typing import Any

from django.urls import reverse

from recommender.models import Feed, User
from recommender.services import accounts, recommendations


def renew_feed(user: User) -> str:
    """Returns the new path, which is not stored. Any old one stops working."""
    secret = accounts.new_secret()
    Feed.objects.update_or_create(user=user, defaults={"digest": accounts.digest(secret)})
    return reverse("feed", args=[secret])


def revoke_feed(user: User) -> None:
    Feed.objects.filter(user=user).delete()


def owner_of(secret: str) -> User | None:
    return User.objects.filter(feed__digest=accounts.digest(secret), is_active=True).first()


def feed_items(user: User, n: int) -> list[dict[str, Any]]:
    """An unknown id is left out, because one null makes Radarr refuse the whole list."""
    films = (pick["movie"] for pick in recommendations.top_list(user, n)["results"])
    items = ({"id": film["tmdb_id"], "title": film["title"], "imdb_id": film["imdb_id"]} for film in films)
    return [{name: value for name, value in item.items() if value is not None} for item in items]
