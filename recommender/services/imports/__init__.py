"""Members' own histories: importing them, putting the results right, and exporting them."""

from recommender.services.film_lists.imported import lists_brought_by
from recommender.services.histories.import_rows import imports_of, outcome_counts, rows_to_show, visible_rows
from recommender.services.imports.corrections import (
    add_missing,
    add_row_film,
    choose_film,
    forget_import,
    undo_import,
)
from recommender.services.imports.exports import entries_of
from recommender.services.imports.importer import run_now
from recommender.services.imports.list_exports import list_download
from recommender.services.imports.queue import has_work, run_pending
from recommender.services.imports.uploads import answer, drop_unanswered, ingest, open_question, start
