"""What For you opens with. On most visits there is nothing, and one query says so."""

from typing import NamedTuple

from django.db import connection

from recommender.models import FilmList, Group, LibraryItem, ListEntry, PassedViewing, Rating, User, Viewing
from recommender.services.news import unrated, week

# Each test is looser than the real one. Plain SQL, because the ORM takes longer to write it than to run it.
_MAY_HAVE = f"""
    SELECT EXISTS (
        SELECT 1 FROM {Viewing._meta.db_table} viewing
        WHERE user_id = %(user)s AND watched_on >= %(first_day)s AND NOT is_removed
        AND NOT EXISTS (SELECT 1 FROM {PassedViewing._meta.db_table} WHERE viewing_id = viewing.id)
        AND NOT EXISTS (
            SELECT 1 FROM {Rating._meta.db_table} WHERE user_id = %(user)s AND film_id = viewing.film_id
        )
    ), EXISTS (
        SELECT 1 FROM {LibraryItem._meta.db_table}
        WHERE user_id = %(user)s AND arrived_at > %(after)s AND awaited_as <> ''
    ), EXISTS (
        SELECT 1 FROM {Group.members.through._meta.db_table} place
        JOIN {FilmList._meta.db_table} list ON list.group_id = place.group_id
        JOIN {ListEntry._meta.db_table} entry ON entry.film_list_id = list.id
        WHERE place.user_id = %(user)s AND added_at > %(after)s AND added_by_id <> %(user)s
    )
"""


class Opening(NamedTuple):
    news: list[week.Line]
    to_rate: list[Viewing]


def opening_for(user: User) -> Opening:
    period = week.unread_period(user)
    first_day = connection.ops.adapt_datefield_value(unrated.first_day())
    after = connection.ops.adapt_datetimefield_value(period.after)
    with connection.cursor() as cursor:
        cursor.execute(_MAY_HAVE, {"user": user.pk, "first_day": first_day, "after": after})
        has_viewings, has_arrivals, has_additions = cursor.fetchone()
    news = week.lines_for(user, period, has_arrivals=has_arrivals, has_additions=has_additions)
    return Opening(news, unrated.viewings_to_rate(user) if has_viewings else [])
