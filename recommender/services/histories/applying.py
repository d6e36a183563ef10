"""What matched rows do to a member's ratings and marks, and how that is taken back.

Call these in a transaction, with the user locked.
"""

from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import cast

from recommender.models import ImportRow, User
from recommender.services import changes
from recommender.services.histories.rows import Outcome
from recommender.services.standings import Standing, as_date, as_text, set_standings, standings_of

_UNDATED = datetime.min.replace(tzinfo=UTC)


class Ledger:
    """A member's standings, changed in memory row by row, then saved with one refresh."""

    def __init__(self, user: User, film_ids: set[int]) -> None:
        self.user = user
        self._stored = standings_of(user, film_ids)
        self._now = deepcopy(self._stored)

    def apply(self, rows: Sequence[ImportRow]) -> None:
        """Of several rows for one film the latest counts; on one date, the first file's last."""
        files = list(dict.fromkeys(row.file for row in rows))
        settled = set()
        by_authority = sorted(
            rows, key=lambda r: (r.status == "rated", r.when or _UNDATED, -files.index(r.file), r.pk)
        )
        for row in reversed(by_authority):
            standing = self._now[cast(int, row.film_id)]
            before = deepcopy(standing)
            if (row.film_id, row.status) in settled:
                reason = "Another row for this film is as late or later."
            else:
                reason = _rate(standing, row) if row.status == "rated" else _mark(standing, row)
            settled.add((row.film_id, row.status))
            row.outcome, row.before = (Outcome.UNCHANGED, None) if reason else (Outcome.IMPORTED, before)
            row.note = reason or row.note

    def revert(self, rows: Sequence[ImportRow]) -> None:
        """Whatever the member has changed since is left as it is."""
        for row in sorted(rows, key=lambda row: (row.when or _UNDATED, row.pk), reverse=True):
            if row.before and row.film_id:
                standing, before = self._now[row.film_id], row.before
                if row.status != "rated" and standing["marks"].get(row.status, "") == as_text(row.when):
                    del standing["marks"][row.status]
                elif row.stars and (standing["stars"], standing["rated_at"]) == (
                    row.stars,
                    as_text(row.when),
                ):
                    standing.update({"stars": before["stars"], "rated_at": before["rated_at"]})
                    if "seen" in before["marks"]:
                        standing["marks"]["seen"] = before["marks"]["seen"]
            if row.outcome == Outcome.UNCHANGED:
                row.note = ""
            row.before = None

    def save(self, *, hides_others: bool) -> None:
        """`hides_others` says that the candidates held back from the member's list have changed."""
        changed = {film: standing for film, standing in self._now.items() if standing != self._stored[film]}
        set_standings(self.user, changed)
        if hides_others and not changed:
            changes.touch_users([self.user.pk])


def _rate(standing: Standing, row: ImportRow) -> str:
    """Returns why nothing changed, if nothing did."""
    rated_at = as_date(standing["rated_at"])
    if standing["stars"] == row.stars and (row.when or _UNDATED) <= (rated_at or _UNDATED):
        return "You had given it the same rating."
    if rated_at and (row.when or _UNDATED) <= rated_at:
        return f"Your rating of {standing['stars']:g} is kept, because this one is not newer."
    standing.update({"stars": row.stars, "rated_at": as_text(row.when)})
    standing["marks"].pop("seen", None)
    return ""


def _mark(standing: Standing, row: ImportRow) -> str:
    if row.status == "seen" and standing["stars"]:
        return "You have rated it."
    if row.status in standing["marks"]:
        return "You had marked it so already."
    standing["marks"][row.status] = as_text(row.when)
    return ""
