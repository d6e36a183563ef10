"""Remove what nobody sees: sets that were withdrawn, and the remains of failed or killed imports."""

from collections.abc import Collection

from django.db.models import Exists, ManyToOneRel, Model, OuterRef, QuerySet

from recommender.models import Dataset, Film, Rating, User
from recommender.services import changes
from recommender.services.datasets.bulk import RATINGS_PER_TURN, Turns, batches


def clear_unseen() -> None:
    """Call only with the import lock held, or it would remove an import in progress."""
    turns = Turns()
    for dataset in Dataset.objects.filter(ready=False):
        for pks in batches(list(dataset.raters.values_list("pk", flat=True)), 200):
            _delete_ratings(Rating.objects.filter(user__in=pks), turns)
            with turns.take():
                User.objects.filter(pk__in=pks).delete()
        with turns.take():
            dataset.delete()
    hidden = Film.objects.filter(status=Film.Status.LOADING)
    for pks in batches(list(hidden.values_list("pk", flat=True))):
        with turns.take():
            films = hidden.filter(pk__in=pks)
            list(films.select_for_update().values("pk"))  # Waits for anyone who is rating one of them.
            unreferenced(films).delete()
            if films.update(status=Film.Status.LISTED):  # Somebody did, just as it was being hidden.
                changes.touch_catalogue()
                changes.request_rebuild(urgent=True)


def unreferenced(films: QuerySet[Film], *, ignoring: Collection[type[Model]] = ()) -> QuerySet[Film]:
    """The films that no row of any other table points to."""
    for relation in Film._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.field.model not in ignoring:
            pointing = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            films = films.filter(~Exists(pointing))
    return films


def _delete_ratings(ratings: QuerySet[Rating], turns: Turns) -> None:
    deleted = RATINGS_PER_TURN
    while deleted == RATINGS_PER_TURN:
        with turns.take():
            deleted, _ = Rating.objects.filter(pk__in=ratings.values("pk")[:RATINGS_PER_TURN]).delete()
