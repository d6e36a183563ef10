import json
import shlex
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from recommender.formats.history import LARGEST_FILE, Answers, Question
from recommender.formats.history.questions import CHOICES, HIGHEST_TOP_MARK
from recommender.management.base import SiteCommand, whole_number
from recommender.management.output import as_table, progress_bar
from recommender.models import Import, ImportRow
from recommender.services import imports
from recommender.services.accounts import members
from recommender.services.errors import Refusal


class Command(SiteCommand):
    help = "Import a member's export from another site, or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--scale", type=whole_number(1, HIGHEST_TOP_MARK), help="What the ratings are out of, if unclear."
        )
        parser.add_argument("--dates", choices=CHOICES["dates"], help="Day or month first, if unclear.")
        parser.add_argument("--unrated", choices=CHOICES["unrated"], help="What films without ratings are.")
        parser.add_argument("--column", help="The heading or number of the member's ratings, or `none`.")
        parser.add_argument("--profile", help="The member's Netflix profile, if the file holds several.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, username: str, file: Path, **given: Any) -> None:
        user = members.find_member(username)
        answers = Answers(
            given["scale"], given["dates"], given["unrated"], given["column"], profile=given["profile"]
        )
        with file.open("rb") as stream, progress_bar() as progress:
            try:
                member_import = imports.start(user, stream.read(LARGEST_FILE + 1), file.name, answers)
            except Question as question:
                raise Refusal(_asked(question)) from None
            progress("Matching films", 0)
            imports.run_now(member_import)
        rows = list(member_import.rows.select_related("film").order_by("pk"))
        lists = imports.lists_brought_by(member_import)
        if given["json"]:
            unread = {name: getattr(member_import, name) for name in ("unread_columns", "unread_files")}
            brought = [{"id": each.film_list_id, "name": each.film_list.name} for each in lists]
            self.stdout.write(
                json.dumps({"rows": [_as_json(row) for row in rows], **unread, "lists": brought})
            )
        else:
            named = [f"List: {each.film_list.name}" for each in lists]
            self.stdout.write("\n".join([_as_text(rows), *named, *_unread_lines(member_import)]))


def _asked(question: Question) -> str:
    ways = " or ".join(f"--{question.field} {shlex.quote(choice)}" for choice in question.choices)
    if question.field == "scale":
        ways += ", or any other top mark"
    rows = as_table(question.rows, left=range(len(question.rows[0]))) if question.rows else ""
    return f"{question} Say {ways}.\n{rows}".strip()


def _unread_lines(member_import: Import) -> list[str]:
    lines = [
        f"Columns not read in {unread['file']}: {', '.join(unread['columns'])}."
        for unread in member_import.unread_columns
    ]
    if member_import.unread_files:
        lines.append(f"Files and sheets not read: {'; '.join(member_import.unread_files)}.")
    return lines


def _as_json(row: ImportRow) -> dict[str, Any]:
    imdb_id = row.film.imdb_id if row.film else None
    return {"line": row.line, "title": row.title, "outcome": row.outcome, "imdb_id": imdb_id or None}


def _as_text(rows: list[ImportRow]) -> str:
    counts = Counter(row.outcome.replace("_", " ") for row in rows)
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    lines = [f"{len(rows):,} rows: {outcomes}." if rows else "0 rows."]
    if left := [[f"{r.file}, line {r.line}", r.film_name, r.outcome, r.note] for r in rows if not r.film]:
        lines.append(as_table(left, left=range(4)))
    if any(row.outcome in ImportRow.UNMATCHED for row in rows):
        lines.append(
            "Unmatched rows are kept. The member can settle them on the site, under My films, Import."
        )
    return "\n".join(lines)
