"""Linking a member to the media server: it gives a code, they approve it there, and it gives a token."""

from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from recommender.models import Connection, SiteOptions, User
from recommender.models.fields import new_stamp
from recommender.services.accounts import throttles
from recommender.services.errors import Refusal
from recommender.services.library.connections import credentials, libraries, schedule, servers, sign_outs
from recommender.services.operations import background, changes, clock
from recommender.sources.errors import Refused, ServiceError
from recommender.sources.media_servers import Account

LIFETIME = timedelta(minutes=10)
POLL = timedelta(seconds=2)
POLL_AFTER_FAILURE = timedelta(seconds=15)
EXPIRED = "The code was not approved in time, so ask for a new one."

SERVER = Connection.Service.MEDIA_SERVER
State = Connection.State


def start_link(user: User) -> None:
    """Have a code fetched, unless they are linked or linking. A broken link keeps what it has imported."""
    address = SiteOptions.current().media_server_url
    if not address:
        raise Refusal("This site has no media server. Ask whoever runs it.")
    throttles.spend((throttles.CONNECT, str(user.pk)))
    with changes.member_write(user):
        if user.connections.filter(service=SERVER).exclude(state=State.BROKEN).exists():
            return
        now = timezone.now()
        afresh = {"state": State.LINKING, "address": address, "device_id": new_stamp(), "started_at": now}
        afresh |= {"due_at": now, "code": "", "credential": "", "problem": "", "failures": 0}
        Connection.objects.update_or_create(user=user, service=SERVER, defaults=afresh)
        background.send("call_services")


def cancel_link(user: User) -> None:
    with changes.member_write(user):
        linking = user.connections.filter(state=State.LINKING)
        linking.filter(account_id="").delete()
        linking.update(state=State.BROKEN, code="", credential="", problem="", failures=0)


def due_links() -> QuerySet[Connection]:
    return Connection.objects.filter(schedule.is_due(), state=State.LINKING)


def advance(connection: Connection) -> None:
    """Take the next step: fetch a code, or ask whether it has been approved."""
    if clock.has_passed(LIFETIME, since=connection.started_at):
        _give_up(connection, connection.problem or EXPIRED)
        return
    row = schedule.unchanged(connection)
    row.update(tried_at=timezone.now(), due_at=timezone.now() + POLL_AFTER_FAILURE)
    try:
        _call_server(connection)
    except Refused as refusal:
        row.update(failures=F("failures") + 1)
        _give_up(connection, str(refusal))
    except ServiceError as error:
        row.update(failures=F("failures") + 1, problem=str(error), due_at=timezone.now() + POLL_AFTER_FAILURE)
    else:
        row.update(failures=0, problem="", due_at=timezone.now() + POLL)


def _call_server(connection: Connection) -> None:
    server = servers.server_for(connection)
    if not connection.code:
        request = server.begin_link()
        secret = credentials.encrypt(request.secret, connection.address)
        schedule.unchanged(connection).update(code=request.code, credential=secret)
    elif account := server.finish_link(servers.secret_of(connection)):
        _finish(connection, account)


def _finish(connection: Connection, account: Account) -> None:
    connection.credential = credentials.encrypt(account.token, connection.address)
    with changes.film_removal():
        row = schedule.unchanged(connection)
        if not row.exists():  # They cancelled at the last moment.
            sign_outs.sign_out_soon(connection)
            return
        if connection.account_id not in ("", account.id):
            libraries.tidy_catalogue(libraries.remove_library(connection.user))
            row.update(synced_at=None)
        row.update(account_id=account.id, account_name=account.name, credential=connection.credential)
        row.update(state=State.LINKED, code="", failures=0, problem="", due_at=timezone.now())
        background.send("sync_connections")


def _give_up(connection: Connection, problem: str) -> None:
    schedule.unchanged(connection).update(state=State.BROKEN, code="", credential="", problem=problem)
