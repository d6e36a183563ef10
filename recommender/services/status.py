"""How the site is doing, and what to do where it is not well."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from recommender.models import Change, ModelBuild, Notice
from recommender.services import builds, list_cache

SILENT_AFTER = timedelta(seconds=45)
RECENT = timedelta(days=1)
_ADVICE = {
    "memory": "Give the worker more memory, or lower RECSITE_SOLVE_MEMORY_MB.",
    "no space": "Free some disk space, in the data folder and for the database.",
    "redis": "Check that Redis is running, and REDIS_URL.",
    "smtp": "Check EMAIL_URL.",
    "damaged": "Nothing: a new build replaces it. If it happens again, check the disks.",
    "stopped": "If nobody stopped the worker, give it more memory or lower RECSITE_SOLVE_MEMORY_MB.",
}


class Check(NamedTuple):
    """`advice` is empty when all is well."""

    name: str
    state: str
    advice: str = ""


def checks() -> Iterator[Check]:
    notices, tally = Notice.objects.in_bulk(), list_cache.hits_and_misses()
    yield Check(
        "Database", f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"
    )
    if settings.EMBEDDED:
        yield Check("Redis", "Not used: this site is embedded")
        yield _heartbeat(
            "Worker and scheduler", notices.get("worker"), "Restart `recsite serve`, and read its log."
        )
    else:
        yield Check("Redis", "Answering") if tally else Check("Redis", "Not answering", _ADVICE["redis"])
        yield _heartbeat(
            "Worker", notices.get("worker"), "Start `recsite worker`. Until then the model ages."
        )
        yield _heartbeat(
            "Scheduler", notices.get("scheduler"), "Start `recsite scheduler`, or no rebuild starts."
        )
    yield from _model()
    hits, misses = tally or (0, 0)
    yield Check(
        "Cache hits today",
        f"{hits / (hits + misses):.0%} of {hits + misses:,} lists" if hits + misses else "None yet",
    )
    yield _last_error(notices.get("error"))


def _heartbeat(name: str, notice: Notice | None, advice: str) -> Check:
    if notice is None:
        return Check(name, "Never heard from", advice)
    is_silent = timezone.now() - notice.noted_at > SILENT_AFTER
    return Check(name, f"Last heard from {naturaltime(notice.noted_at)}", advice * is_silent)


def _model() -> Iterator[Check]:
    build = builds.published()
    if build and build.finished_at:
        yield Check(
            "Model", f"Build {build.pk}, of {build.ratings:,} ratings, made {naturaltime(build.finished_at)}"
        )
    else:
        yield Check("Model", "None yet", "Load a data set below. A build follows by itself.")
    yield Check("Ratings since it was built", f"{Change.objects.aggregate(n=Sum('ratings'))['n'] or 0:,}")


def _last_error(notice: Notice | None) -> Check:
    errors: list[tuple[datetime, str]] = [(notice.noted_at, notice.text)] if notice else []
    if failed := ModelBuild.objects.filter(state=ModelBuild.State.FAILED).order_by("pk").last():
        errors.append(
            (failed.finished_at or failed.started_at, f"Build {failed.pk} failed. {failed.failure}")
        )
    if not errors:
        return Check("Last error", "None")
    when, text = max(errors)
    advice = next(
        (advice for sign, advice in _ADVICE.items() if sign in text.lower()), "The log has the full story."
    )
    return Check("Last error", f"{text} ({naturaltime(when)})", advice * (timezone.now() - when < RECENT))
