"""Hands work to Celery. The database records all pending work, so a lost message only delays it.

An embedded site sends nothing: its background process finds the work in the database.
"""

import os
import threading
from typing import Any

from celery import Celery
from django.conf import settings
from django.db import transaction

from recommender.services.base import redis_guard

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")

SWEEP_SECONDS = 5
# Slow work has queues of its own, so that it can be given workers of its own.
QUEUES = ("lists", "builds", "imports", "catalogue")

app = Celery("recsite", include=["recommender.tasks"])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_channel_error_retry=True,  # Such as a Redis that is full while the worker connects.
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 2},
    task_ignore_result=True,
    task_queues={name: {} for name in QUEUES},
    task_default_queue="lists",
    task_routes={
        "rebuild*": {"queue": "builds"},
        "embed_films": {"queue": "builds"},
        "import_*": {"queue": "imports"},
        "update_catalogue": {"queue": "catalogue"},
        "call_services": {"queue": "catalogue"},
        "sync_connections": {"queue": "catalogue"},
    },
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=500_000,  # In kB, checked after each task.
    worker_prefetch_multiplier=1,
    beat_schedule={"sweep": {"task": "sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 60}}},
)
LISTS_PER_TASK = 100

_thread = threading.local()


def send(task: str, *args: Any) -> None:
    """Queue a task once the current transaction commits."""
    if settings.REDIS_URL:
        transaction.on_commit(lambda: redis_guard.attempt(lambda: _publish(task, args)), robust=True)


def _publish(task: str, args: tuple[Any, ...]) -> None:
    # Celery's own connections wait patiently, as a worker should and a request must not.
    timeout = settings.REDIS_TIMEOUT
    impatient = {"socket_timeout": timeout, "socket_connect_timeout": timeout, "max_retries": 0}
    connection = vars(_thread).pop("connection", None) or app.connection_for_write(
        transport_options=impatient
    )
    app.send_task(task, args, connection=connection, retry=False, ignore_result=True)
    _thread.connection = connection  # Kept only while it works.
