"""Deciding when to rebuild the model, building it, and publishing it."""

import logging
import math
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, Min, Q, Sum
from django.utils import timezone
from threadpoolctl import threadpool_limits

from recommender.engine.methods.protocol import Options
from recommender.engine.model import FORMAT, Model
from recommender.engine.ratings import Ratings
from recommender.engine.threads import CORES, spans
from recommender.models import BuildChunk, Change, Film, ModelBuild, SiteState
from recommender.services import build_store, changes, locks, training_data

log = logging.getLogger(__name__)

QUIET = timedelta(seconds=10)
LONGEST_WAIT = timedelta(seconds=40)
RETRY_AFTER = timedelta(seconds=30)
# A large site's model hardly moves with one rating, and takes minutes to build.
LARGE_SITE = 1_000_000
LARGE_SITE_SHARE = 0.001
LARGE_SITE_WAIT = timedelta(days=1)
KEPT_BUILDS = 2
KEPT_RECORDS = 50

State = ModelBuild.State


def published() -> ModelBuild | None:
    return ModelBuild.objects.filter(key__in=SiteState.objects.values("build")).first()


def engine_options() -> Options:
    return Options(solve_cap=math.isqrt(settings.SOLVE_MEMORY_MB * 1_000_000 // 4))


def is_due() -> bool:
    """After changes, wait for a quiet moment, but not for ever."""
    now, current = timezone.now(), published()
    if ModelBuild.objects.filter(state=State.FAILED, finished_at__gt=now - RETRY_AFTER).exists():
        return False
    pending = Change.objects.aggregate(
        first=Min("made_at"),
        last=Max("made_at"),
        size=Sum("ratings"),
        urgent=Count("pk", filter=Q(urgent=True)),
    )
    if pending["urgent"] or (current and current.format != FORMAT):
        return True
    if not pending["first"]:
        return False
    if current and current.ratings > LARGE_SITE and pending["size"] < current.ratings * LARGE_SITE_SHARE:
        return now - pending["first"] >= LARGE_SITE_WAIT
    return now - pending["last"] >= QUIET or now - pending["first"] >= LONGEST_WAIT


def rebuild_if_due() -> ModelBuild | None:
    with locks.exclusive("rebuild") as taken:
        return _build() if taken and is_due() else None


def rebuild(*, only_if_changed: bool = False) -> ModelBuild:
    """Build now, after any build that is under way. Returns the build that is then published."""
    with locks.exclusive("rebuild", wait=True):
        current = published()
        if only_if_changed and current and current.format == FORMAT and not Change.objects.exists():
            return current
        return _build()


def withdraw(key: str, reason: str) -> None:
    """Stop serving a damaged build: go back to the last good one, and ask for another."""
    log.error("A model build is damaged and will be replaced. %s", reason)
    with transaction.atomic():
        if ModelBuild.objects.filter(key=key, state=State.READY).update(state=State.FAILED, failure=reason):
            good = ModelBuild.objects.filter(state=State.READY, chunks__isnull=False).order_by("pk").last()
            SiteState.objects.filter(build__key=key).update(build=good)
            changes.request_rebuild(ratings=0, urgent=True)


def _build() -> ModelBuild:
    # We hold the lock, so whoever was building these has died.
    ModelBuild.objects.filter(state=State.BUILDING).update(
        state=State.FAILED, failure="The process was stopped, perhaps for want of memory."
    )
    build = ModelBuild.objects.create(format=FORMAT)
    try:
        # Changes first: one that commits after this line stays for the next build.
        seen = list(Change.objects.values_list("pk", flat=True))
        ratings = training_data.read_ratings()
        with threadpool_limits(CORES):
            model = Model.fit(ratings, options=engine_options())
        build.users, build.films = ratings.matrix.shape
        build.ratings = ratings.matrix.nnz
        build.size = build_store.store(build, model.to_arrays())
        _store_counts(ratings)
        _publish(build, seen)
    except Exception as error:
        ModelBuild.objects.filter(pk=build.pk).update(
            state=State.FAILED, finished_at=timezone.now(), failure=f"{type(error).__name__}: {error}"
        )
        raise
    finally:
        _prune()
    return build


def _store_counts(ratings: Ratings) -> None:
    """Keep each film's count of ratings on its row, where searches sort by it."""
    catalogue, counts = ratings.catalogue, ratings.film_counts.astype(np.int32)
    changed = counts != catalogue.rating_counts
    for count in np.unique(counts[changed]):
        ids = catalogue.ids[changed & (counts == count)].tolist()
        for span in spans(len(ids), 5000):
            Film.objects.filter(pk__in=ids[span]).update(rating_count=count)


@transaction.atomic
def _publish(build: ModelBuild, seen_changes: list[int]) -> None:
    build.state, build.finished_at = State.READY, timezone.now()
    build.save()
    SiteState.objects.update_or_create(pk=1, defaults={"build": build})
    for span in spans(len(seen_changes), 5000):
        Change.objects.filter(pk__in=seen_changes[span]).delete()


def _prune() -> None:
    newest_first = ModelBuild.objects.order_by("-pk").values_list("pk", flat=True)
    usable = list(newest_first.filter(state=State.READY)[:KEPT_BUILDS])
    BuildChunk.objects.exclude(build__in=usable).delete()
    ModelBuild.objects.exclude(pk__in=[*usable, *newest_first[:KEPT_RECORDS]]).delete()
