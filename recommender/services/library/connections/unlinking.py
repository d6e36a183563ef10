"""Ending a connection. What it imported stays, until the member undoes those imports."""

from django.db import transaction
from django.db.models import F, QuerySet

from recommender.models import Connection, User
from recommender.services.library.connections import libraries, schedule, sign_outs
from recommender.services.operations import changes

State = Connection.State


def unlink(user: User, service: str) -> None:
    with changes.member_write(user):
        connection = user.connections.select_for_update().filter(service=service).first()
        film_ids = _end(connection) if connection else set()
    libraries.tidy_catalogue(film_ids)  # Afterwards, since a large library's takes several turns.


def unlink_all(users: QuerySet[User]) -> None:
    theirs = Connection.objects.filter(user__in=users.values("pk"))
    if theirs.exists():
        with changes.film_removal():
            for connection in theirs.select_related("user"):
                unlink(connection.user, connection.service)


@transaction.atomic
def mark_broken(connection: Connection, problem: str) -> None:
    """Drop a link's token. Its library stays, for when it is linked again."""
    broken = {"state": State.BROKEN, "credential": "", "is_running": False, "problem": problem}
    if schedule.unchanged(connection).update(**broken, failures=F("failures") + 1):
        sign_outs.sign_out_soon(connection)


def _end(connection: Connection) -> set[int]:
    """Returns the films that were in its library."""
    if connection.state == State.LINKED:
        sign_outs.sign_out_soon(connection)
    connection.delete()
    if connection.service != Connection.Service.MEDIA_SERVER:
        return set()
    connection.user.film_requests.all().delete()
    return libraries.remove_library(connection.user)
