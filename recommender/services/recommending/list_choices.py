"""A member's own list in the order that suits them, or their group.

Films that would belong on a list come from `asking.list_suggestions.suggestions`.
"""

from collections.abc import Sequence

import numpy as np

from recommender.engine.lists.groups import in_joint_order
from recommender.models import FilmList, User
from recommender.services import groups
from recommender.services.base import changes
from recommender.services.recommending import lists
from recommender.services.recommending.live_model import LiveModel
from recommender.services.recommending.together import Audience


def audience_of_list(user: User, film_list: FilmList) -> Audience:
    """The group that it is shared with, or else the member alone."""
    group = groups.groups_of(user).filter(pk=film_list.group_id).first() if film_list.group_id else None
    return Audience.of(group, user) if group else Audience(user, [user])


def in_order(order: str, user: User, film_list: FilmList, film_ids: list[int]) -> list[int]:
    """The list's films as they are for `list`, best for the member for `best`, or for its group for `us`."""
    if order == "list":
        return film_ids
    audience = audience_of_list(user, film_list) if order == "us" else Audience(user, [user])
    return best_first(audience, film_ids)


def best_first(audience: Audience, film_ids: Sequence[int]) -> list[int]:
    """Every one of these films. Those that would not be offered, such as seen ones, come last."""
    viewer, ids = audience.viewer, np.array(film_ids, np.int64)

    def work_out(served: LiveModel) -> list[int]:
        if len(audience.members) == 1:
            scorings = [lists.scoring_of(viewer, served, viewer.algorithm)]
        else:
            scorings = [served.recommender.match(profile) for profile in audience.profiles()]
        sharer_ids = {sharer.pk for sharer in audience.sharers} if len(scorings) > 1 else set()
        return in_joint_order(served.recommender.catalogue, scorings, ids, sharer_ids).tolist()

    asked = (ids.tobytes(), viewer.algorithm, _state_of(audience))
    return lists.cached_for(viewer, "list-order", asked, work_out)[1] if len(ids) else []


def _state_of(audience: Audience) -> object:
    """What the order depends on in the viewer's companions."""
    known = {*audience.consenters, *audience.sharers} - {audience.viewer}
    stamps = sorted((member.pk, changes.stamps_for(member).user) for member in known)
    ages = [(member.pk, member.age_limit) for member in audience.members]
    return stamps, ages, [sharer.pk for sharer in audience.sharers]
