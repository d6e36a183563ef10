from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from recommender.services.base.database_watch import watched


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def unreadiness() -> str | None:
    """Why this process should not be sent requests, or None."""
    try:
        with watched():
            return None if is_migrated() else "The database needs `recsite migrate`."
    except Error:
        return "The database cannot be reached."
