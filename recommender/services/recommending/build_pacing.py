"""When the next rebuild is due. Lists follow ratings at once, so rebuilds get only a small share of time."""

from datetime import timedelta

from django.db.models import Max, Min, QuerySet, Sum
from django.utils import timezone

from recommender.engine.model import FORMAT
from recommender.models import Change, ModelBuild
from recommender.services.base import notices
from recommender.services.base.clock import back_off, has_passed

# Each wait is a multiple of the time that the last build took, between these bounds.
QUIET_MULTIPLE, SHORTEST_QUIET, LONGEST_QUIET = 20, timedelta(seconds=10), timedelta(seconds=25)
REST_MULTIPLE, SHORTEST_REST, LONGEST_REST = 100, timedelta(seconds=40), timedelta(minutes=7)
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=30), timedelta(minutes=8)
# A large site's model hardly moves with one rating, and takes minutes to build.
LARGE_SITE = 1_000_000
LARGE_SITE_SHARE = 0.001
LARGE_SITE_WAIT = timedelta(days=1)
Kind = ModelBuild.FailureKind


def is_due(current: ModelBuild | None, dataset_id: int | None) -> bool:
    is_wanted = is_urgent(current, dataset_id) or _have_changes_waited(current, dataset_id)
    return is_wanted and not _is_backing_off(current, dataset_id)


def is_urgent(current: ModelBuild | None, dataset_id: int | None) -> bool:
    is_unusable = current.format != FORMAT if current else dataset_id is not None
    return is_unusable or Change.objects.filter(dataset=dataset_id, urgent=True).exists()


def _have_changes_waited(current: ModelBuild | None, dataset_id: int | None) -> bool:
    """Wait for a quiet moment, but not for ever, and rest between one routine build and the next."""
    pending = Change.objects.filter(dataset=dataset_id).aggregate(
        first=Min("made_at"), last=Max("made_at"), size=Sum("ratings")
    )
    if not pending["first"]:
        return False
    if current and current.ratings > LARGE_SITE and pending["size"] < current.ratings * LARGE_SITE_SHARE:
        return has_passed(LARGE_SITE_WAIT, since=pending["first"])
    took = timedelta(seconds=current.seconds or 0) if current else timedelta()
    quiet = min(max(QUIET_MULTIPLE * took, SHORTEST_QUIET), LONGEST_QUIET)
    rest = min(max(REST_MULTIPLE * took, SHORTEST_REST), LONGEST_REST)
    if has_passed(rest, since=pending["first"]):
        return True
    if current and current.is_routine and not has_passed(rest, since=current.started_at):
        return False
    return has_passed(quiet, since=pending["last"])


def _is_backing_off(current: ModelBuild | None, dataset_id: int | None) -> bool:
    """Each failure in a row doubles the wait, unless a rebuild has been asked for since."""
    failed = ModelBuild.objects.filter(
        dataset=dataset_id, state=ModelBuild.State.FAILED, pk__gt=current.pk if current else 0
    )
    last = failed.order_by("pk").last()
    count = failed.count()
    if not last or not last.finished_at:
        return False
    if count == 1 and last.failure_kind == ModelBuild.FailureKind.STOPPED:
        return False  # Most likely a restart.
    asked_since = Change.objects.filter(
        dataset=dataset_id, urgent=True, made_at__range=(last.finished_at, timezone.now())
    )
    # Withdrawing a damaged build itself asks for another.
    if last.failure_kind != ModelBuild.FailureKind.DAMAGED and asked_since.exists():
        return False
    return not has_passed(back_off(count, first=FIRST_RETRY, longest=LONGEST_RETRY), since=last.finished_at)


def record(builds: QuerySet[ModelBuild], error: Exception) -> None:
    kind = Kind(cause) if (cause := notices.cause_of(error)) in Kind.values else Kind.OTHER
    text = f"{type(error).__name__}: {error}"
    mark_failed(builds, kind, f"The disk is too full. {text}" if kind == Kind.DISK else text)


def mark_failed(builds: QuerySet[ModelBuild], kind: Kind, failure: str) -> None:
    builds.update(
        state=ModelBuild.State.FAILED, finished_at=timezone.now(), failure=failure, failure_kind=kind
    )
