"""Three films for tonight, from who is watching, how long they have, and their mood."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.utils import timezone
from django.utils.text import get_text_list

from recommender.engine.lists.filters import DEEPEST, USUAL_LENGTH, Filters
from recommender.engine.lists.groups import suitable, with_one_library
from recommender.models import Film, FilmList, Mark, User
from recommender.services import groups
from recommender.services.asking.answers import Question, picks_for
from recommender.services.asking.understanding import Chip, Library
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries
from recommender.services.recommending import lists, live_model, offers, together
from recommender.services.recommending.cards import Recommendation
from recommender.services.recommending.filter_names import filters_from
from recommender.services.recommending.profiles import profile_of
from recommender.services.recommending.together import Audience

FILMS = 3
DRAWN_FROM = 30


class Choice(NamedTuple):
    """`labels` has each chosen film, in order. `picks` has the reasons, by film id, for someone alone.

    `note` says why there is no film.
    """

    labels: dict[int, str]
    picks: dict[int, Recommendation]
    note: str = ""
    understood: Sequence[Chip] = ()
    notices: Sequence[str] = ()

    @property
    def film_ids(self) -> list[int]:
        return list(self.labels)


def audience_of(user: User, names: Sequence[str]) -> Audience:
    """The member, and those whom they name from their groups."""
    agreements = "consenters", "sharers", "watchlist_sharers"
    own_groups = groups.groups_of(user).prefetch_related(*agreements) if names else []
    companions = {member.username: member for group in own_groups for member in group.members.all()}
    if unknown := [name for name in names if name not in companions]:
        raise Refusal(f"You are in no group with {unknown[0]!r}.", field="companion")
    members = {user, *(companions[name] for name in names)}
    if len(members) > groups.MOST_MEMBERS:
        raise Refusal(f"Choose up to {groups.MOST_MEMBERS} people, with you.", field="companion")
    consenters = {consenter for group in own_groups for consenter in group.consenters.all()} & members
    # Cards name a sharer, and the whole room may read them, so that needs one group that holds everyone.
    common = [group for group in own_groups if members <= set(group.members.all())]
    sharers = {sharer for group in common for sharer in group.sharers.all()} & members
    watchlists = {user, *(own for group in common for own in group.watchlist_sharers.all())} & members
    parts = members, consenters, sharers, watchlists
    return Audience(user, *(sorted(people, key=User.get_username) for people in parts))


def filters_for(
    audience: Audience,
    runtime_max: int | None = None,
    age: int | None = None,
    in_library: bool | None = None,
    tone: Sequence[str] = (),
    acclaimed: bool = False,
) -> Filters:
    """If any of them has a library, the films come from it unless they say otherwise."""
    if in_library is None and together.has_library(audience.members):
        in_library = True
    return filters_from(
        runtime_max=runtime_max, age=age, in_library=in_library, tone=tone, acclaimed=acclaimed
    )


def choose(
    audience: Audience,
    filters: Filters,
    mood: str = "",
    wish: str = "",
    from_watchlists: bool = False,
    film_list: FilmList | None = None,
) -> Choice:
    filters = replace(filters, mood=mood)
    asked = Question(wish, Library.current(audience.age_limit)).understanding if wish else None
    fit = asked.fit(filters) if asked else None
    kept_to = _kept_to(audience, from_watchlists, film_list)
    if kept_to:
        filters = replace(filters, only_films=tuple(sorted(set.intersection(*kept_to.values()))))
    picks, sorts = {}, dict[str, list[int]]()
    if len(audience.members) == 1:
        (user,) = audience.members
        if asked:
            top = picks_for(asked, user, filters=filters, fit=fit)
        elif mood or kept_to:
            top = lists.top_list(user, filters=filters)["results"]
        else:
            top, sorts = _something_different(user, filters)
        picks = {pick["movie"]["id"]: pick for pick in top}
        film_ids = list(picks)
    else:
        film_ids = together.joint_list(audience, USUAL_LENGTH, filters, fit)
    chips, notices = (asked.chips(), asked.notices) if asked else ([], [])
    if not film_ids:
        note = _why_none(audience, filters, {"your wish": fit.fits} if fit else {}, kept_to)
        return Choice({}, {}, note, chips, notices)
    labels = _unlike_each_other(film_ids, sorts)
    if not kept_to:  # A film from a list or a watchlist is somebody's own find.
        offers.record(audience.viewer, labels)
    return Choice(labels, picks, "", chips, notices)


def _kept_to(audience: Audience, from_watchlists: bool, film_list: FilmList | None) -> dict[str, set[int]]:
    """The sets of films that the choice must come from, by what to call each."""
    kept_to = {}
    if from_watchlists:
        saved = Mark.objects.filter(user__in=audience.watchlists, kind=Mark.Kind.WATCHLIST)
        kept_to["the watchlists"] = set(saved.values_list("film", flat=True))
    if film_list:
        kept_to["the list"] = set(entries.film_ids_of(audience.viewer, film_list))
    return kept_to


def _something_different(user: User, filters: Filters) -> tuple[list[Recommendation], dict[str, list[int]]]:
    """Every film that could be offered, and those of each sort. The last sort stands in for any other."""
    usual = lists.top_list(user, DRAWN_FROM, filters=filters)["results"]
    saved = replace(filters, only_films=tuple(profile_of(user).watchlist.tolist()))
    gems = lists.top_list(user, filters=replace(filters, gems=DEEPEST))["results"]

    def lot(pick: Recommendation) -> bytes:
        return hashlib.sha256(f"{user.pk} {timezone.localdate()} {pick['movie']['id']}".encode()).digest()

    draw = sorted(usual[USUAL_LENGTH:], key=lot)
    sorts = {
        "From your watchlist": lists.top_list(user, filters=saved)["results"] if saved.only_films else [],
        "Today’s draw": draw,
        "A hidden gem": sorted(gems, key=lot) if draw else [],
        "Among your best matches": usual[:USUAL_LENGTH],
    }
    film_ids = {label: [pick["movie"]["id"] for pick in picks] for label, picks in sorts.items()}
    return list(chain(usual, *sorts.values())), film_ids


def _why_none(
    audience: Audience, filters: Filters, wished: dict[str, np.ndarray], kept_to: dict[str, set[int]]
) -> str:
    """Names the limits that no film passes, or else those that clash."""
    recommender = live_model.current().recommender
    profiles = with_one_library(audience.profiles())
    if np.all([suitable(recommender, profiles, filters), *wished.values()], axis=0).any():
        return "Every film that fits has been rated, seen, dismissed or passed over."
    limits = [profile.limits for profile in profiles]
    by_cause = {
        "the mood": [Filters(mood=filters.mood)],
        "the time that you have": [Filters(runtime_max=filters.runtime_max)],
        "the tone": [Filters(tones=filters.tones)],
        "keeping to acclaimed films": [Filters(acclaimed=filters.acclaimed)],
        **{f"keeping to {name}": [Filters(only_films=tuple(own))] for name, own in kept_to.items()},
        "the youngest viewer’s age": [Filters(age=filters.age)],
        "an account’s age limit": [Filters(age=own.age) for own in limits],
        "the genres and languages in Preferences": [
            replace(own, age=None, in_library=None) for own in limits
        ],
    }
    catalogue = recommender.catalogue
    allowed = wished | {
        cause: np.all([own.allows(catalogue) for own in by_cause[cause]], axis=0) for cause in by_cause
    }
    owned = catalogue.among(profiles[0].library)
    if filters.in_library:
        allowed["keeping to the library"] = owned
    offered = catalogue.listed | owned
    causes = [cause for cause in allowed if (offered & ~allowed[cause]).any()]
    decisive = [
        cause
        for cause in causes
        if np.all([offered, *(allowed[c] for c in causes if c != cause)], axis=0).any()
    ]
    alone = [cause for cause in causes if not (offered & allowed[cause]).any()]
    named = get_text_list(alone or decisive or causes, "and")
    return f"What rules them all out is {named}." if named else "There are no films here yet."


def _unlike_each_other(film_ids: list[int], sorts: Mapping[str, list[int]]) -> dict[int, str]:
    """With their labels: one of each sort, then the best. No director or series twice, if there is choice."""
    films = Film.objects.only("directors", "series").in_bulk(film_ids)
    names = {pk: {*film.directors, film.series} - {""} for pk, film in films.items()}
    turns = list(sorts.items()) or [("", film_ids)]
    chosen: dict[int, str] = {}
    for label, own in [*turns, *turns[-1:] * FILMS]:
        met = set[str]().union(*(names[pk] for pk in chosen))
        left = [pk for pk in own if pk in names and pk not in chosen]
        if left and len(chosen) < FILMS:
            chosen[next((pk for pk in left if not names[pk] & met), left[0])] = label
    return chosen
