"""API tokens. Only a digest is stored, so a token is shown once."""

from django.db import connection

from recommender.models import ApiToken, SiteState, Stamp, User
from recommender.models.fields import names_in
from recommender.services.accounts import promotions
from recommender.services.base.changes import Stamps, note_stamps
from recommender.services.base.secrets import digest, new_secret

_USER_FIELDS = ["id", "is_superuser", "username", "is_staff", "dataset_id", "algorithm"]
_USER_FIELDS += ["age_limit", "is_exposed", "languages", "hidden_genres", "only_library"]
# Every API call runs this, and the ORM takes several times longer to write it than the database to answer.
# PostgreSQL plans subqueries sooner than joins.
_LOOK_UP = f"""
    SELECT {", ".join(_USER_FIELDS)},
        (SELECT value FROM {Stamp._meta.db_table} WHERE user_id = u.id),
        (SELECT build_id FROM {SiteState._meta.db_table}),
        (SELECT catalogue_stamp FROM {SiteState._meta.db_table})
    FROM {User._meta.db_table} u
    WHERE id = (SELECT user_id FROM {ApiToken._meta.db_table} WHERE digest = %s)
        AND is_active AND dataset_id IS NULL
"""


def create_token(user: User, name: str = "") -> str:
    secret = new_secret()
    with promotions.adding_a_way_in(user):
        ApiToken.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def revoke_token(user: User, token_id: int) -> None:
    ApiToken.objects.filter(user=user, pk=token_id).delete()


def look_up(secret: str) -> User | None:
    """The token's owner. Their stamps come in the same query, so that a cached list needs no other."""
    with connection.cursor() as cursor:
        cursor.execute(_LOOK_UP, [digest(secret)])
        row = cursor.fetchone()
    if row is None:
        return None
    *values, languages, hidden_genres, only_library = row[:-3]
    values += [names_in(languages), names_in(hidden_genres), bool(only_library)]
    user = User.from_db(connection.alias, _USER_FIELDS, values)
    note_stamps(user, Stamps(*row[-3:]))
    return user
