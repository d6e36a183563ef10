"""A member's lasting preferences, which every list of theirs keeps to."""

from collections.abc import Sequence

from recommender.models import User
from recommender.services import connections
from recommender.services.errors import Refusal
from recommender.services.recommending import together
from recommender.services.recommending.filter_names import as_spelt_here


def set_preferences(
    user: User,
    *,
    languages: Sequence[str] | None = None,
    hidden_genres: Sequence[str] | None = None,
    only_library: bool | None = None,
) -> None:
    """Change those that are given."""
    changed: dict[str, object] = {}
    if languages is not None:
        changed["languages"] = _checked(languages, user.languages, "languages", "languages")
    if hidden_genres is not None:
        changed["hidden_genres"] = _checked(hidden_genres, user.hidden_genres, "genres", "hidden_genres")
    if only_library and not user.only_library and not together.has_library([user]):
        raise Refusal("You have no library here yet. Link your media server first.", field="only_library")
    if only_library is not None:
        changed["only_library"] = only_library
    for name, value in changed.items():
        setattr(user, name, value)
    user.save(update_fields=changed)
    connections.refill_playlist(user)


def _checked(names: Sequence[str], before: Sequence[str], kind: str, field: str) -> list[str]:
    """A name that they had chosen stays, even while no film here has it."""
    new = as_spelt_here([name for name in names if name not in before], kind, field)
    return sorted({*new, *set(names).intersection(before)})
