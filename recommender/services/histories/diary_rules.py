"""How statements make a member's viewings of one film. Nothing here is stored.

A viewing is known by its day and turn, so every source that tells of it means the same one.
No file or sync brings back one that was removed by hand, or changes a note that was written by hand.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from recommender.formats.history.entries import Viewed
from recommender.models import Statement

DIARY = Statement.Kind.DIARY
Occasion = tuple[str | None, int]


@dataclass
class Diary:
    viewings: dict[Occasion, Viewed] = field(default_factory=dict)
    removed: set[Occasion] = field(default_factory=set)
    # Those whose note the member has written, or which they have edited.
    settled: set[Occasion] = field(default_factory=set)

    def hear(self, statement: Statement) -> None:
        said = viewed_in(statement)
        occasion, known = said.occasion, self.viewings.get(said.occasion)
        if statement.is_removal:
            self.removed.add(occasion)
            self.settled.discard(occasion)
            self.viewings.pop(occasion, None)
            return
        if statement.is_by_hand:
            self.removed.discard(occasion)
            if said.note or is_edit(statement):
                self.settled.add(occasion)
            elif known:
                said = said._replace(note=known.note)
        elif occasion in self.removed or occasion in self.settled or self._has_its_note_elsewhere(said):
            return
        elif known:
            is_sync = statement.source == Statement.Source.SYNC
            note = (known.note or said.note) if is_sync else (said.note or known.note)
            is_rewatch = known.is_rewatch or said.is_rewatch
            said = said._replace(note=note, is_rewatch=is_rewatch, stars=said.stars or known.stars)
        self.viewings[occasion] = said

    def _has_its_note_elsewhere(self, said: Viewed) -> bool:
        """After a removal, a day's other viewings have earlier turns in an export than they have here."""
        if not (said.note and self.removed):
            return False
        return any((own.day, own.note) == (said.day, said.note) for own in self.viewings.values())


def viewed_in(statement: Statement) -> Viewed:
    return Viewed(*statement.viewing or ())


def is_edit(statement: Statement) -> bool:
    """An edit says nothing new about having watched the film, and so has no date."""
    return statement.said_at is None


def diary_from(statements: Iterable[Statement]) -> Diary:
    diary = Diary()
    for statement in statements:
        if statement.kind == DIARY:
            diary.hear(statement)
    return diary


def fitted_beside(history: list[Statement], other: list[Statement]) -> list[Statement]:
    """For a merge: this history, made to neither remove the other's viewings nor lose a note to them."""
    own, theirs = diary_from(history), diary_from(other)
    last_turn = max((turn for _, turn in [*own.viewings, *theirs.viewings]), default=0)
    fitted = []
    for statement in history:
        if statement.kind == DIARY and (rival := theirs.viewings.get(viewed_in(statement).occasion)):
            if rival.occasion not in own.viewings:
                continue
            if rival.note and own.viewings[rival.occasion].note not in ("", rival.note):
                statement.viewing = viewed_in(statement)._replace(turn=last_turn + 1 + rival.turn)
        fitted.append(statement)
    return fitted
