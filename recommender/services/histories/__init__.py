"""Members' own histories: importing them, putting the results right, and exporting them."""

from recommender.services.histories.exporting import export
from recommender.services.histories.rows import imports_of, outcome_counts
from recommender.services.histories.running import has_work, run_now, run_pending
from recommender.services.histories.settling import (
    add_missing,
    add_row_film,
    forget_import,
    settle,
    undo_import,
)
from recommender.services.histories.uploading import answer, drop_unanswered, open_question, start

__all__ = [
    "add_missing",
    "add_row_film",
    "answer",
    "drop_unanswered",
    "export",
    "forget_import",
    "has_work",
    "imports_of",
    "open_question",
    "outcome_counts",
    "run_now",
    "run_pending",
    "settle",
    "start",
    "undo_import",
]
