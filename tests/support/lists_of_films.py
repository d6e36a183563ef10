"""Making and reading a member's list in one step."""

from recommender.services.film_lists import entries, keeping


def list_of(user, films, name="Some films", group=None):
    film_list = keeping.make_list(user, name, group=group)
    for film in films:
        entries.add_film(user, film_list.pk, film)
    return film_list


def titles_on(film_list, user=None):
    shown = entries.entries_of(user or film_list.owner, film_list)
    return list(shown.values_list("film__title", flat=True))
