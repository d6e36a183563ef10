from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    def _start_transaction_under_autocommit(self) -> None:
        """Closes the cursor of a refused BEGIN, which Django's own backend leaves to the garbage collector.

        Freeing an open cursor waits until its connection is idle. If the collector did that in the thread
        that has the write lock, while that connection waited for the lock, every write would stop.
        """
        with self.cursor() as cursor:
            # A transaction that began as a reader cannot wait for the write lock; it fails at once.
            cursor.execute("BEGIN IMMEDIATE")
