import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from recommender.formats.history import LARGEST_FILE, Answers, Question
from recommender.formats.history.entries import CHOICES
from recommender.management.base import SiteCommand, whole_number
from recommender.management.printing import as_table
from recommender.management.progress import progress_bar
from recommender.models import ImportRow
from recommender.services import accounts, histories
from recommender.services.errors import Refusal


class Command(SiteCommand):
    help = "Import a member's export from another site, or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--scale", type=whole_number(1, 1000), help="What the ratings are out of, if unclear."
        )
        parser.add_argument("--dates", choices=CHOICES["dates"], help="Day or month first, if unclear.")
        parser.add_argument("--unrated", choices=CHOICES["unrated"], help="What a list without ratings is.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, username: str, file: Path, **given: Any) -> None:
        user, answers = accounts.find_member(username), Answers(*(given[name] for name in Answers._fields))
        with file.open("rb") as stream, progress_bar() as progress:
            try:
                batch = histories.start(user, stream.read(LARGEST_FILE + 1), file.name, answers)
            except Question as question:
                ways = " or ".join(f"--{question.field} {choice}" for choice in CHOICES[question.field])
                raise Refusal(f"{question} Say {ways}.") from None
            progress("Matching films", 0)
            histories.run_now(batch)
        rows = list(batch.rows.select_related("film").order_by("pk"))
        self.stdout.write(
            json.dumps({"rows": list(map(_as_json, rows))}) if given["json"] else _as_text(rows)
        )


def _as_json(row: ImportRow) -> dict[str, Any]:
    imdb_id = row.film.imdb_id if row.film else None
    return {"line": row.line, "title": row.title, "outcome": row.outcome, "imdb_id": imdb_id or None}


def _as_text(rows: list[ImportRow]) -> str:
    counts = Counter(row.outcome.replace("_", " ") for row in rows)
    lines = [f"{len(rows):,} rows: {', '.join(f'{count:,} {outcome}' for outcome, count in counts.items())}."]
    if left := [[f"{r.file}, line {r.line}", r.film_name, r.outcome, r.note] for r in rows if not r.film]:
        lines.append(as_table(left, left=range(4)))
    if any(row.outcome in ImportRow.UNMATCHED for row in rows):
        lines.append(
            "Unmatched rows are kept. The member can settle them on the site, under My films, Import."
        )
    return "\n".join(lines)
