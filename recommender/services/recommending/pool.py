"""Members' ratings as other people may learn from them. A film's change only when a crowd's have."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef

from recommender.engine.privacy import CROWD
from recommender.models import PooledRating, Rating, User
from recommender.services.operations import changes
from recommender.services.operations.turns import Turns, batches

FILMS_A_TURN = 100


def update_pool() -> None:
    """Bring up to date each film for which enough members have given, changed or removed a rating."""
    PooledRating.objects.filter(user=None).exclude(rated_at=None).update(rated_at=None)
    live = Rating.objects.filter(user__in=User.objects.members())
    same = {"user": OuterRef("user"), "film": OuterRef("film")}
    given = live.filter(~Exists(PooledRating.objects.filter(**same, stars=OuterRef("stars"))))
    removed = PooledRating.objects.filter(~Exists(Rating.objects.filter(**same)))
    waiting = Counter[int]()
    for rows in (given, removed):
        waiting.update(dict(rows.order_by().values_list("film").annotate(Count("pk"))))
    turns = Turns()
    for film_ids in batches([film_id for film_id, count in waiting.items() if count >= CROWD], FILMS_A_TURN):
        with turns.take(), changes.rater_write():  # No film or member goes meanwhile.
            PooledRating.objects.filter(film__in=film_ids).delete()
            rows = live.filter(film__in=film_ids).values("user_id", "film_id", "stars", "rated_at")
            PooledRating.objects.bulk_create((PooledRating(**row) for row in rows), 2000)
