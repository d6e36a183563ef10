"""Celery's tasks. Each is safe to run twice, or at the same time as itself."""

from typing import Any

from celery.signals import worker_process_init

from recommender.services import connections, datasets, imports
from recommender.services.base import background
from recommender.services.base.celery_app import app
from recommender.services.base.turns import batches
from recommender.services.catalogue import noting, snapshots, vectors
from recommender.services.news import mailing
from recommender.services.operations.sweep import due_tasks
from recommender.services.recommending import builds, lists, live_model
from recommender.services.wikidata import updates


@worker_process_init.connect
def keep_host_tidy(**details: Any) -> None:
    live_model.keep_host_tidy()


@app.task(name="sweep")
def sweep() -> None:
    for task in due_tasks():
        background.send(task)


@app.task(name="refresh_lists")
def refresh_lists(user_ids: list[int]) -> None:
    lists.refresh_lists(user_ids)


@app.task(name="rebuild")
def rebuild() -> None:
    if builds.rebuild_if_due():
        for user_ids in batches(lists.active_member_ids(), background.LISTS_PER_TASK):
            background.send("refresh_lists", user_ids)


@app.task(name="write_snapshot")
def write_snapshot() -> None:
    snapshots.write_if_due()


@app.task(name="apply_notes")
def apply_notes() -> None:
    noting.catch_up()


@app.task(name="rebuild_sets")
def rebuild_sets() -> None:
    builds.rebuild_due_sets()


@app.task(name="import_histories")
def import_histories() -> None:
    imports.run_pending()


@app.task(name="import_uploads")
def import_uploads() -> None:
    datasets.import_uploads()


@app.task(name="update_catalogue")
def update_catalogue() -> None:
    updates.run_slice()


@app.task(name="embed_films")
def embed_films() -> None:
    vectors.run_slice()


@app.task(name="call_services")
def call_services() -> None:
    connections.make_calls()


@app.task(name="sync_connections")
def sync_connections() -> None:
    connections.run_syncs()


@app.task(name="mail_news")
def mail_news() -> None:
    mailing.send_due()
