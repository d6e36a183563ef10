"""A member correcting a film that they added. Nobody else's film changes."""

from collections.abc import Sequence
from dataclasses import replace

from recommender.formats.records import FilmRecord
from recommender.models import Film, ImportRow, Source, User
from recommender.services.base import changes
from recommender.services.catalogue import claims, films, identity
from recommender.services.duplicates import twins
from recommender.services.errors import Refusal
from recommender.services.histories import additions


def check_may_mend(user: User, film: Film) -> None:
    additions.check_may_add(user)
    if film.status != Film.Status.PROPOSED:
        raise Refusal("This film is in the catalogue, so ask this site's staff to correct it.")
    if not film.added_by.filter(pk=user.pk).exists():
        raise Refusal("You can correct only a film that you added.")
    if film.claims.filter(source=Source.STAFF).exists():
        raise Refusal("This site's staff have edited this film, so ask them to correct it.")


def mend_film(
    user: User,
    film: Film,
    *,
    title: str,
    year: int | None,
    genre_names: Sequence[str] = (),
    is_different: bool = False,
) -> Film:
    """Returns the film that the member has afterwards, with all that they had said about this one.

    That is another film if the corrected one is here already, or if others have this one too.
    Raises `Lookalikes` as adding does.
    """
    check_may_mend(user, film)
    typed = additions.typed_record(user, title, year, genre_names)
    others = Film.objects.visible_to(user).exclude(pk=film.pk)
    is_renamed = (typed.title, typed.year) != (film.title, film.year)
    lookalikes = identity.lookalikes_of(typed, others) if is_renamed and not is_different else []
    with changes.film_removal(), changes.member_write(user), additions.adding() as create:
        film = Film.objects.get_current(film.pk)
        check_may_mend(user, film)  # It may have been listed meanwhile.
        before = films.as_record(film)
        record = replace(before, title=typed.title, year=typed.year, genres=typed.genres)
        if not is_renamed and set(record.genres) == set(before.genres):
            return film
        meant = additions.already_here(user, record, lookalikes, besides=[film.pk]) if is_renamed else None
        if not meant and not _is_shared(user, film):
            return _rewrite(user, film, record)
        if not meant and identity.identical_to(record, Film.objects.filter(pk=film.pk)):
            raise Refusal("This film is not yours alone, so ask this site's staff to make that change.")
        meant = meant or create(typed)
        twins.move_member(user, film, meant)
    return Film.objects.get(pk=meant.pk)


def _is_shared(user: User, film: Film) -> bool:
    in_libraries = film.library_items.exclude(user=user)
    return film.added_by.exclude(pk=user.pk).exists() or in_libraries.exists() or film.sources.exists()


def _rewrite(user: User, film: Film, record: FilmRecord) -> Film:
    claims.replace(Source.ADDED, {film.pk: claims.values_of(record)})
    # So that the same file, with the same slip, finds the film again.
    ImportRow.objects.filter(member_import__user=user, film=film).update(is_chosen=True)
    return Film.objects.get(pk=film.pk)
