import numpy as np

from recommender.engine.ratings import Profile
from recommender.models import Mark, Rating, User


def profile_of(user: User) -> Profile:
    """What the engine needs to know about a user, straight from the database."""
    rows = list(Rating.objects.filter(user=user).order_by("film").values_list("film", "stars", "rated_at"))
    hidden = Mark.objects.filter(user=user).exclude(kind=Mark.Kind.WATCHLIST).values_list("film", flat=True)
    return Profile(
        film_ids=np.array([film for film, _, _ in rows], np.int64),
        stars=np.array([stars for _, stars, _ in rows], np.float32),
        times=np.array([when.timestamp() if when else 0 for _, _, when in rows], np.int64),
        hidden=np.fromiter(hidden, np.int64),
        user_id=user.pk,
    )
