"""Finds the work that the database says is waiting. It runs every few seconds, so none is ever lost."""

from typing import Any

from recommender.services import builds, throttles

Job = tuple[str, tuple[Any, ...]]


def sweep() -> list[Job]:
    """Returns (task name, arguments) for each job to start."""
    throttles.clear_expired()
    return [("rebuild", ())] if builds.is_due() else []
