"""Finds the work that the database says is waiting. It runs every few seconds, so none is ever lost."""

from recommender.services import connections, datasets, imports
from recommender.services.base import throttles
from recommender.services.catalogue import noting, snapshots, vectors
from recommender.services.film_lists import entries
from recommender.services.histories import diary
from recommender.services.news import mailing
from recommender.services.recommending import builds
from recommender.services.wikidata import updates


def due_tasks() -> list[str]:
    """Clear what has expired, and name the tasks that have work."""
    throttles.clear_expired()
    imports.drop_unanswered()
    diary.erase_removed_notes()
    entries.erase_removed_notes()
    is_due = {
        "write_snapshot": snapshots.is_due(),
        "apply_notes": noting.has_work(),
        "rebuild": builds.is_due(),
        "rebuild_sets": bool(builds.due_set_ids()),
        "import_histories": imports.has_work(),
        "import_uploads": datasets.waiting_uploads().exists(),
        "update_catalogue": updates.has_work(),
        "embed_films": vectors.has_work(),
        "call_services": connections.has_calls(),
        "sync_connections": connections.has_syncs(),
        "mail_news": mailing.has_work(),
    }
    return [task for task, due in is_due.items() if due]
