"""Why a build failed, in words for the status page."""

from django.db.models import QuerySet
from django.utils import timezone

from recommender.models import ModelBuild
from recommender.services.operations import notices

Kind = ModelBuild.FailureKind


def record(builds: QuerySet[ModelBuild], error: Exception) -> None:
    kind = Kind(cause) if (cause := notices.cause_of(error)) in Kind.values else Kind.OTHER
    text = f"{type(error).__name__}: {error}"
    mark_failed(builds, kind, f"The disk is too full. {text}" if kind == Kind.DISK else text)


def mark_failed(builds: QuerySet[ModelBuild], kind: Kind, failure: str) -> None:
    builds.update(
        state=ModelBuild.State.FAILED, finished_at=timezone.now(), failure=failure, failure_kind=kind
    )
