"""Finds the work that the database says is waiting. It runs every few seconds, so none is ever lost."""

from typing import Any

from recommender.services import builds, datasets, histories, throttles

Job = tuple[str, tuple[Any, ...]]


def sweep() -> list[Job]:
    """Returns (task name, arguments) for each job to start."""
    throttles.clear_expired()
    histories.drop_unanswered()
    is_due = {
        "rebuild": builds.is_due(),
        "import_histories": histories.has_work(),
        "import_uploads": datasets.waiting_uploads().exists(),
    }
    return [(task, ()) for task, due in is_due.items() if due]
