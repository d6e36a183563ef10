"""Celery's tasks. Each is safe to run twice, or at the same time as itself."""

from recommender.engine.threads import spans
from recommender.services import background, builds, datasets, histories, recommendations
from recommender.services import sweep as sweeping
from recsite.celery import app


@app.task(name="sweep")
def sweep() -> None:
    for task, args in sweeping.sweep():
        background.send(task, *args)


@app.task(name="refresh_lists")
def refresh_lists(user_ids: list[int]) -> None:
    recommendations.refresh_lists(user_ids)


@app.task(name="rebuild")
def rebuild() -> None:
    if builds.rebuild_if_due():
        user_ids = recommendations.active_member_ids()
        for span in spans(len(user_ids), background.LISTS_PER_TASK):
            background.send("refresh_lists", user_ids[span])


@app.task(name="import_histories")
def import_histories() -> None:
    histories.run_pending()


@app.task(name="import_uploads")
def import_uploads() -> None:
    datasets.import_uploads()
