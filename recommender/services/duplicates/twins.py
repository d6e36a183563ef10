"""Films that were typed in, and may be the same as one that a catalogue brought later. People decide."""

from collections import defaultdict
from itertools import combinations

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from recommender.formats.matching.index import FilmIndex, ids_conflict
from recommender.models import Dataset, Film, FilmSource, FormerId, ImportRow, TwinQuestion, User
from recommender.models.datasets import in_public
from recommender.services.base import changes
from recommender.services.base.turns import Turns, batches
from recommender.services.catalogue import identity
from recommender.services.catalogue.claims import IN_A_CATALOGUE
from recommender.services.catalogue.films import as_records
from recommender.services.film_lists.moves import move_entries
from recommender.services.histories import additions, standings
from recommender.services.histories.import_rows import update_outcomes

MOST_TWINS = 2

_IS_CATALOGUED = IN_A_CATALOGUE | Exists(
    FilmSource.objects.filter(in_public("dataset"), film=OuterRef("pk")).exclude(
        dataset__kind=Dataset.Kind.SAMPLE
    )
)


def ask_about(arrivals: QuerySet[Film]) -> None:
    """Raise a question for each uncatalogued film that resembles one of a catalogue's `arrivals`."""
    catalogued = arrivals.filter(_IS_CATALOGUED, status=Film.Status.LISTED)
    loose = as_records(Film.objects.public().filter(~_IS_CATALOGUED)) if catalogued.exists() else []
    if not loose:
        return
    index, turns = FilmIndex(as_records(catalogued)), Turns()
    pairs = [
        (int(film.outside_id), int(twin.outside_id))
        for film in loose
        for twin in index.lookalikes(film)[:MOST_TWINS]
    ]
    for some in batches(pairs, 100):
        with turns.take(), changes.catalogue_write():
            for film_id, twin_id in some:
                _ask(film_id, twin_id)


def open_questions(user: User | None) -> QuerySet[TwinQuestion]:
    """A member's questions, or with no user, those for staff."""
    questions = TwinQuestion.objects.filter(user=user, is_denied=False)
    if user:
        questions = questions.exclude(twin__status=Film.Status.PRIVATE)
        questions = questions.filter(user.within_age_limit("film"), user.within_age_limit("twin"))
    return questions.select_related("film", "twin").order_by("pk")


def doubtful_pairs() -> set[frozenset[int]]:
    """For staff: the films in an open question, and those of one title and year that no id tells apart."""
    films = Film.objects.public()
    repeated = films.values("title", "year").annotate(films=Count("pk")).filter(films__gt=1)
    namesakes = defaultdict(list)
    for film in as_records(films.filter(title__in=repeated.values("title"))):
        namesakes[film.title, film.year].append(film)
    pairs = {
        frozenset((int(one.outside_id), int(other.outside_id)))
        for alike in namesakes.values()
        for one, other in combinations(alike[: identity.MOST_NAMESAKES], 2)
        if not ids_conflict(one, other)
    }
    questions = TwinQuestion.objects.filter(user=None).values_list("film", "twin")
    pairs |= set(map(frozenset, questions))
    return pairs - set(map(frozenset, questions.filter(is_denied=True)))


def doubtful_film_ids() -> set[int]:
    return set().union(*doubtful_pairs())


def confirm(user: User, question_id: int) -> Film:
    """Move what the member has said of their film to its twin. Others' history is theirs to move."""
    with changes.film_removal(), changes.member_write(user):
        question = open_questions(user).get(pk=question_id)
        move_member(user, question.film, question.twin)
    return question.twin


def move_member(user: User, film: Film, twin: Film) -> None:
    """Move one member from a film to the one that they meant. An unlisted film that nobody has left goes."""
    with changes.film_removal(), changes.member_write(user):
        ImportRow.objects.filter(member_import__user=user, film=film).update(film=twin, is_chosen=True)
        user.library.filter(film=film).update(film=twin)
        standings.move(user, source=film, target=twin)
        move_entries(film, twin, user)
        update_outcomes(user, [twin.pk])
        user.twin_questions.filter(film=film).delete()
        changes.outdate_lists([user.pk])
        additions.link_to_member(user, [twin.pk])
        additions.unlink_from_member(user, [film.pk])
        if not Film.objects.filter(pk=film.pk).exists():
            FormerId.objects.create(pk=film.pk, film=twin)


def deny(user: User, question_id: int) -> None:
    with changes.member_write(user):
        user.twin_questions.filter(pk=question_id).update(is_denied=True)
        changes.outdate_lists([user.pk])


def deny_for_everyone(films: QuerySet[Film]) -> int:
    """Staff say that these films are all different. Returns how many pairs that settles."""
    with changes.catalogue_write():
        chosen = set(films.values_list("pk", flat=True))
        pairs = [sorted(pair) for pair in doubtful_pairs() if pair <= chosen]
        TwinQuestion.objects.filter(film__in=films, twin__in=films).update(is_denied=True)
        TwinQuestion.objects.bulk_create(
            TwinQuestion(film_id=film_id, twin_id=twin_id, is_denied=True) for film_id, twin_id in pairs
        )
        asked = TwinQuestion.objects.filter(film__in=films, twin__in=films, user__isnull=False)
        changes.outdate_lists(asked.values_list("user", flat=True))
    return len(pairs)


def _ask(film_id: int, twin_id: int) -> None:
    pair = {"film_id": film_id, "twin_id": twin_id}
    are_both_here = identity.current_ids([film_id, twin_id]) == {film_id: film_id, twin_id: twin_id}
    both = [film_id, twin_id]
    if not are_both_here or TwinQuestion.objects.filter(film__in=both, twin__in=both).exists():
        return
    film = Film.objects.get(pk=film_id)
    has_it = Q(pk__in=film.ratings.values("user")) | Q(pk__in=film.marks.values("user"))
    member_ids = list(User.objects.members().filter(has_it).values_list("pk", flat=True))
    TwinQuestion.objects.bulk_create(TwinQuestion(**pair, user_id=pk) for pk in [None, *member_ids])
    changes.outdate_lists(member_ids)
