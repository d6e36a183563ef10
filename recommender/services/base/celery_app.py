"""Celery's queues and settings. Other modules hand it work through `background.send`."""

import os

from celery import Celery
from django.conf import settings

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
        "apply_notes": {"queue": "catalogue"},
        "write_snapshot": {"queue": "catalogue"},
        "update_catalogue": {"queue": "catalogue"},
        "call_services": {"queue": "catalogue"},
        "sync_connections": {"queue": "catalogue"},
        "mail_news": {"queue": "catalogue"},
    },
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=500_000,  # In kB, checked after each task.
    worker_prefetch_multiplier=1,
    beat_schedule={"sweep": {"task": "sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 60}}},
)
