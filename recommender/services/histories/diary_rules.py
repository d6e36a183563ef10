"""How the statements about one viewing make its day, note, tags and stars. Nothing here is stored.

A statement is a source's entry, or the member logging, editing or removing the viewing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta

from recommender.formats.history import notes
from recommender.formats.history.entries import Viewed
from recommender.models import Statement

# How long a removal can be undone. After that, the viewing's note and tags are erased.
UNDO_TIME = timedelta(minutes=10)
_PART_OF = "part of "
# Starts the fingerprint of a tag, which is stored among those of the note's paragraphs.
_TAG = "#"


@dataclass(eq=False)
class ViewingHistory:
    """All that has been said about one viewing, in order. It has no `id` until it is stored.

    A row that tells of a viewing may also mark the film as seen. That statement is here too, with nothing
    `told`, because removing the viewing takes it back.
    """

    statements: list[Statement]
    id: int | None = None

    @property
    def removal(self) -> Statement | None:
        return next((said for said in self.statements if said.is_removal), None)

    @property
    def by_hand(self) -> list[Viewed]:
        return [said.viewed for said in self.statements if said.is_by_hand and not said.is_removal]

    @property
    def by_sources(self) -> list[Viewed]:
        return [said.viewed for said in self.statements if said.told and not said.is_by_hand]

    @property
    def told(self) -> list[Viewed]:
        return [said.viewed for said in self.statements if said.told]

    @property
    def day(self) -> str | None:
        """The member's word, or else the first source's. A source can correct what it said itself."""
        if chosen := self.set_by_hand("day"):
            return chosen.day
        first, *others = self.by_sources or self.told[-1:]
        day, earlier_days = first.day, {first.identity: first.day}
        for viewed in others:
            if viewed.identity and earlier_days.get(viewed.identity, viewed.day) != viewed.day:
                day = viewed.day
            earlier_days[viewed.identity] = viewed.day
        return day

    @property
    def note(self) -> str:
        """Everyone's notes, joined. Of a review that was rewritten on its own site, the newest counts."""
        versions = defaultdict[object, dict[str, None]](dict)
        for place, said in enumerate(self.statements):
            if said.told and said.viewed.note and not said.is_removal:
                versions[said.viewed.entry or place].setdefault(said.viewed.note)
        return notes.joined(next(reversed(texts)) for texts in versions.values())

    @property
    def tags(self) -> list[str]:
        """Everyone's tags, joined."""
        return distinct_tags(
            tag for said in self.statements if not said.is_removal for tag in said.viewed.tags
        )

    @property
    def stars(self) -> float | None:
        return next((viewed.stars for viewed in reversed(self.told) if viewed.stars), None)

    @property
    def is_called_a_rewatch(self) -> bool:
        chosen = self.set_by_hand("is_rewatch")
        return chosen.is_rewatch if chosen else any(viewed.is_rewatch for viewed in self.told)

    @property
    def erased(self) -> set[str]:
        """Fingerprints of the paragraphs and tags that no source may add again."""
        return {fingerprint for viewed in self.told for fingerprint in viewed.erased}

    @property
    def known_paragraphs(self) -> set[str]:
        erased = {own for own in self.erased if not own.startswith(_TAG)}
        return erased.union(*(notes.fingerprints(viewed.note) for viewed in self.told))

    @property
    def known_tags(self) -> set[str]:
        erased = {own for own in self.erased if own.startswith(_TAG)}
        return erased | {_tag_fingerprint(tag) for viewed in self.told for tag in viewed.tags}

    @property
    def identities(self) -> list[str]:
        """An edit or a removal keeps these, to know the viewing again after its import has been undone."""
        return sorted({own for viewed in self.told for own in (viewed.identity, *viewed.known_as) if own})

    @property
    def wholes(self) -> list[str]:
        """The viewings that corrections have parted it from. Parts that meet on one film are one again."""
        return [own for own in self.identities if own.startswith(_PART_OF)]

    @property
    def erase_at(self) -> datetime | None:
        """When the note and tags of a removed viewing are due to go."""
        removal = self.removal
        if removal and removal.said_at and any(viewed.note or viewed.tags for viewed in self.told):
            return removal.said_at + UNDO_TIME
        return None

    def set_by_hand(self, field: str) -> Viewed | None:
        return next((viewed for viewed in reversed(self.by_hand) if field in viewed.chosen), None)

    def erase(self, unwanted: Collection[str]) -> list[Statement]:
        """Keep only the fingerprints of these paragraphs and tags. Returns the statements that held any."""
        changed = []
        for said in self.statements:
            viewed = said.viewed
            held = notes.fingerprints(viewed.note).union(map(_tag_fingerprint, viewed.tags))
            if found := {own for own in held if own in unwanted}:
                said.told = viewed._replace(
                    note=notes.without(viewed.note, found),
                    tags=[tag for tag in viewed.tags if _tag_fingerprint(tag) not in found],
                    erased=sorted(found.union(viewed.erased)),
                )
                changed.append(said)
        return changed

    def part_with(self, row_ids: Collection[int]) -> "ViewingHistory":
        """Give up what these rows said, as they are about another film. Returns that as a viewing.

        If nobody else has told of this viewing, it goes whole, with its id and the member's edits.
        """
        whole = f"{_PART_OF}{self.id or self.statements[0].viewing_id}"
        leaving = ViewingHistory([said for said in self.statements if said.row_id in row_ids])
        staying = [said for said in self.statements if said.row_id not in row_ids]
        own_changes = [said for said in staying if said.is_by_hand and not is_logging(said)]
        others = ViewingHistory([said for said in staying if said not in own_changes])
        # The same file, imported twice, is not somebody else.
        entries = {viewed.identity or viewed.day for viewed in leaving.by_sources}
        if not others.by_hand and {viewed.identity or viewed.day for viewed in others.by_sources} <= entries:
            leaving.statements += own_changes
            leaving.id, self.id, staying = self.id, None, others.statements
        removal, self.statements = self.removal, staying
        for said in [*self.statements, *leaving.statements] if self.told else ():
            if said.told and whole not in said.viewed.known_as:
                said.told = said.viewed._replace(known_as=[*said.viewed.known_as, whole])
        for part in (self, leaving):
            if removal and part.told and not part.removal:
                part.statements.append(again := copy(removal))
                again.pk = None
        return leaving


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """Of two that differ only in case, the first."""
    by_spelling: dict[str, str] = {}
    for tag in tags:
        by_spelling.setdefault(tag.casefold(), tag)
    return list(by_spelling.values())


def _tag_fingerprint(tag: str) -> str:
    return _TAG + notes.fingerprint(tag.casefold())


def is_logging(statement: Statement) -> bool:
    """An edit says nothing new about having watched the film, and so has no date."""
    is_own_entry = statement.kind == Statement.Kind.DIARY and statement.is_by_hand
    return is_own_entry and not statement.is_removal and statement.said_at is not None


def viewings_in(statements: Iterable[Statement]) -> list[ViewingHistory]:
    """The viewings that these statements are about, the first to be stored first."""
    by_id = defaultdict(list)
    for statement in statements:
        if statement.viewing_id:
            by_id[statement.viewing_id].append(statement)
    viewings = (ViewingHistory(by_id[viewing_id], viewing_id) for viewing_id in sorted(by_id))
    return [viewing for viewing in viewings if viewing.told]


def rewatches_among(viewings: Iterable[ViewingHistory]) -> set[ViewingHistory]:
    """Of one film's viewings, all but the first. That is one too if the film was seen before the diary began.

    A source also calls it a rewatch when it follows another of its entries. So if the member has removed
    that earlier entry, the source's word on the later one no longer counts.
    """
    counted = [viewing for viewing in viewings if viewing.by_sources or not viewing.removal]
    rewatches = {viewing for viewing in counted if not viewing.day and viewing.is_called_a_rewatch}
    dated = sorted((viewing for viewing in counted if viewing.day), key=lambda viewing: viewing.day or "")
    if in_diary := [viewing for viewing in dated if not viewing.removal]:
        first = in_diary[0]
        witness = first if first.set_by_hand("is_rewatch") else dated[0]
        rewatches.update(in_diary if witness.is_called_a_rewatch else in_diary[1:])
    return rewatches
