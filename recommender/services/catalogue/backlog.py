"""Which films have changed since the catalogue was read, and which of those a request has time to read."""

from dataclasses import dataclass, replace
from functools import reduce

from django.db.models import Subquery

from recommender.models import CatalogueChange
from recommender.services.base import changes

# A request reads changed films until they come to this many. The rest wait for the next snapshot.
MOST_FILMS_READ = 200
# A change to so few films is a person's, who expects to see it at once, so it never waits.
FEW_FILMS = 50


@dataclass(frozen=True)
class Backlog:
    """The changes up to a catalogue `stamp`. Every process works out the same one from them.

    The films in `read_ids` are read again. Those in `withheld_ids` were removed or given a stricter age by a
    change that is too large for that, and are left out meanwhile. `version` is the last change to either.
    """

    stamp: str | None
    read_ids: frozenset[int] = frozenset()
    withheld_ids: frozenset[int] = frozenset()
    is_complete: bool = True
    version: str = ""

    @property
    def outdated_ids(self) -> frozenset[int]:
        return self.read_ids | self.withheld_ids

    def until_now(self) -> "Backlog | None":
        """None if the record of what has changed since is lost."""
        stamp, missed = changes_since(self.stamp)
        return None if missed is None else replace(reduce(Backlog._after, missed, self), stamp=stamp)

    def _after(self, change: CatalogueChange) -> "Backlog":
        if change.film_ids == []:
            return self
        film_ids, version = frozenset(change.film_ids or ()), f"after-{change.stamp_before}"
        if film_ids and (len(film_ids) <= FEW_FILMS or len(self.read_ids | film_ids) <= MOST_FILMS_READ):
            return replace(self, read_ids=self.read_ids | film_ids, version=version)
        if change.is_removal:
            return replace(
                self, withheld_ids=self.withheld_ids | film_ids, is_complete=False, version=version
            )
        return replace(self, is_complete=False)


def changes_since(earlier_stamp: str | None) -> tuple[str | None, list[CatalogueChange] | None]:
    """Today's stamp, and the changes that led to it, in order. They are None if their record is lost."""
    stamp = changes.stored_stamps(None).catalogue
    if stamp == earlier_stamp:
        return stamp, []
    first = CatalogueChange.objects.filter(stamp_before=earlier_stamp or "").values("pk")[:1]
    return stamp, list(CatalogueChange.objects.filter(pk__gte=Subquery(first)).order_by("pk")) or None
