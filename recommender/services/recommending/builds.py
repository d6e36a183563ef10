"""Building the model, and publishing it."""

import logging
import math
import time
from collections import Counter

import numpy as np
from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from threadpoolctl import threadpool_limits

from recommender.engine.linalg.sparse import row_lengths
from recommender.engine.linalg.threads import CORES
from recommender.engine.methods.protocol import Options
from recommender.engine.model import FORMAT, Model
from recommender.engine.privacy import CROWD, shielded
from recommender.engine.ratings import Ratings
from recommender.models import (
    BuildChunk,
    Change,
    Dataset,
    Film,
    ModelBuild,
    PooledRating,
    Rating,
    SiteState,
    User,
)
from recommender.services.base import changes, locks, notices
from recommender.services.base.turns import Turns, batches
from recommender.services.recommending import build_pacing, build_store, training_data

log = logging.getLogger(__name__)

KEPT_BUILDS = 2
KEPT_RECORDS = 50
# The array, stored beside the model's, that says whose ratings a build holds.
MEMBER_IDS = "member_ids"

State = ModelBuild.State
Kind = ModelBuild.FailureKind

# When to try again after a failure that the database could not record, by `time.monotonic`.
_retry_at = 0.0
FILMS_A_TURN = 100


def published() -> ModelBuild | None:
    return ModelBuild.objects.filter(key__in=SiteState.objects.values("build")).first()


def engine_options() -> Options:
    return Options(solve_cap=math.isqrt(settings.SOLVE_MEMORY_MB * 1_000_000 // 4))


def is_due() -> bool:
    return time.monotonic() >= _retry_at and build_pacing.is_due(published())


def rebuild_if_due() -> ModelBuild | None:
    global _retry_at
    with locks.exclusive("rebuild") as taken:
        if not taken:
            return None
        try:
            _record_abandoned()
            return _build(is_routine=not build_pacing.is_urgent(published())) if is_due() else None
        except DatabaseError:
            _retry_at = time.monotonic() + build_pacing.FIRST_RETRY.total_seconds()
            raise


def rebuild(*, only_if_changed: bool = False) -> ModelBuild:
    """Build now, after any build that is under way. Returns the build that is then published."""
    with locks.exclusive("rebuild", wait=True):
        _record_abandoned()
        current = published()
        if only_if_changed and current and current.format == FORMAT and not Change.objects.exists():
            return current
        return _build(is_routine=False)


def withdraw(key: str, reason: str) -> None:
    """Stop serving a damaged build: go back to the last good one, and ask for another."""
    if not SiteState.objects.filter(build__key=key).exists():
        return  # It was replaced, and its pieces pruned, while it was being fetched.
    log.error("A model build is damaged and will be replaced. %s", reason, extra={"cause": "damaged"})
    with transaction.atomic():
        damaged = ModelBuild.objects.filter(key=key, state=State.READY)
        if damaged.update(state=State.FAILED, failure=reason, failure_kind=Kind.DAMAGED):
            good = ModelBuild.objects.filter(state=State.READY, is_pruned=False).order_by("pk").last()
            SiteState.objects.filter(build__key=key).update(build=good)
            changes.request_rebuild(ratings=0, urgent=True)


def _record_abandoned() -> None:
    """Mark the builds whose process died."""
    abandoned = ModelBuild.objects.filter(state=State.BUILDING)
    if not abandoned.exists():
        return
    if build_store.spare_bytes() < 0:
        build_pacing.mark_failed(abandoned, Kind.DISK, "The disk is too full.")
    else:
        reason = "The process was stopped, perhaps for want of memory."
        build_pacing.mark_failed(abandoned, Kind.STOPPED, reason)


def _build(*, is_routine: bool) -> ModelBuild:
    build = ModelBuild.objects.create(format=FORMAT, is_routine=is_routine)
    try:
        while not _fit_and_publish(build):
            build_store.discard(build)
    except Exception as error:
        build_store.discard(build)
        build_pacing.record(ModelBuild.objects.filter(pk=build.pk), error)
        # The fallback's space may be enough for the next try.
        is_disk_full = notices.cause_of(error) == Kind.DISK
        _prune(keep=1 if is_disk_full else KEPT_BUILDS)
        raise
    _prune(keep=KEPT_BUILDS)
    return build


def _fit_and_publish(build: ModelBuild) -> bool:
    """Whether it was published: not if a member whose ratings it holds has left meanwhile."""
    # Changes first: one that commits after this line stays for the next build.
    seen = list(Change.objects.values_list("pk", flat=True))
    update_pool()
    ratings = training_data.read_ratings()
    members = training_data.members_among(ratings.user_ids)
    of_members = Rating.objects.filter(user__in=User.objects.members())
    build.users, build.ratings = of_members.values("user").distinct().count(), of_members.count()
    build.films = len(ratings.catalogue)
    _count(build, ratings, ~np.isin(ratings.user_ids, members))
    ratings = shielded(ratings, members)
    member_ids = ratings.user_ids[ratings.member_rows]
    with threadpool_limits(CORES):
        model = Model.fit(ratings, options=engine_options())
    arrays = model.to_arrays() | {MEMBER_IDS: member_ids}
    _store_counts(ratings.for_averages, Film.objects.all())
    for dataset in Dataset.objects.filter(ready=True, kind=Dataset.Kind.CLIENT, is_published=False):
        arrays |= _fit_private_set(build, dataset)
    build_store.store(build, arrays)
    if _has_anyone_left(member_ids):
        return False
    _publish(build, seen)
    return True


def _fit_private_set(build: ModelBuild, dataset: Dataset) -> dict[str, np.ndarray]:
    """It gets a model of its own, so that nothing in it changes what anyone else is offered."""
    ratings = training_data.read_ratings(dataset)
    _count(build, ratings, np.isin(ratings.user_ids, list(dataset.raters.values_list("pk", flat=True))))
    with threadpool_limits(CORES):
        model = Model.fit(ratings, options=engine_options())
    _store_counts(ratings, Film.objects.filter(status=Film.Status.PRIVATE))
    return {f"{dataset.pk}@{name}": array for name, array in model.to_arrays().items()}


def _count(build: ModelBuild, ratings: Ratings, is_counted: np.ndarray) -> None:
    build.users += int(is_counted.sum())
    build.ratings += int(row_lengths(ratings.matrix)[is_counted].sum())


def _has_anyone_left(member_ids: np.ndarray) -> bool:
    present = User.objects.members().values_list("pk", flat=True)
    return not np.isin(member_ids, np.fromiter(present, np.int64)).all()


def _store_counts(ratings: Ratings, films: QuerySet[Film]) -> None:
    """Keep each film's count of ratings on its row, where searches sort by it."""
    counts = ratings.film_counts.astype(np.int32)
    changed = counts != ratings.catalogue.rating_counts
    for count in np.unique(counts[changed]):
        ids = ratings.catalogue.ids[changed & (counts == count)].tolist()
        for some in batches(ids, 5000):
            films.filter(pk__in=some).update(rating_count=count)


@transaction.atomic
def _publish(build: ModelBuild, seen_changes: list[int]) -> None:
    build.state = State.READY
    build.finished_at = timezone.now()
    build.save()
    SiteState.objects.update_or_create(pk=1, defaults={"build": build})
    for some in batches(seen_changes, 5000):
        Change.objects.filter(pk__in=some).delete()


def _prune(*, keep: int) -> None:
    newest_first = ModelBuild.objects.order_by("-pk").values_list("pk", flat=True)
    ready = ModelBuild.objects.filter(state=State.READY, is_pruned=False).order_by("-pk")
    current = published()
    usable = [build.pk for build in ready[:keep] if build == current or _may_be_fallback(build)]
    ModelBuild.objects.filter(is_pruned=False).exclude(pk__in=usable).update(is_pruned=True)
    BuildChunk.objects.exclude(build__in=usable).delete()
    ModelBuild.objects.exclude(pk__in=[*usable, *newest_first[:KEPT_RECORDS]]).delete()
    build_store.drop_outdated()


def _may_be_fallback(build: ModelBuild) -> bool:
    try:
        return build.format == FORMAT and not _has_anyone_left(build_store.read_array(build, MEMBER_IDS))
    except build_store.DamagedBuild:
        return False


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
            ratings = live.filter(film__in=film_ids).values("user_id", "film_id", "stars", "rated_at")
            PooledRating.objects.bulk_create((PooledRating(**row) for row in ratings), 2000)
