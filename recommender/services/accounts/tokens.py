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
_LOOK_UP = f"""
    SELECT {", ".join(f"u.{field}" for field in _USER_FIELDS)},
        stamp.value, site.build_id, site.catalogue_stamp
    FROM {ApiToken._meta.db_table} token
    JOIN {User._meta.db_table} u ON u.id = token.user_id AND u.is_active AND u.dataset_id IS NULL
    LEFT JOIN {Stamp._meta.db_table} stamp ON stamp.user_id = u.id
    LEFT JOIN {SiteState._meta.db_table} site ON true
    WHERE token.digest = %s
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
