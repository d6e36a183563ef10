"""Following a member's Letterboxd diary. Its feed is public, so a username is all that it takes."""

from django.conf import settings

from recommender.models import Connection, SiteOptions, User
from recommender.services.accounts import throttles
from recommender.services.errors import Refusal
from recommender.services.library.connections import histories
from recommender.services.operations import background, changes
from recommender.sources import letterboxd
from recommender.sources.wikimedia import user_agent

LETTERBOXD = Connection.Service.LETTERBOXD


def follow_diary(user: User, name_or_address: str) -> None:
    """Follow this diary, in place of any other."""
    if not SiteOptions.current().allows_letterboxd:
        raise Refusal("This site does not follow Letterboxd diaries. Ask whoever runs it.")
    username = letterboxd.username_in(name_or_address)
    if not username:
        raise Refusal("Give your Letterboxd username, or the address of your profile.", field="username")
    throttles.spend((throttles.CONNECT, str(user.pk)))
    following = {"service": LETTERBOXD, "account_name": username, "state": Connection.State.LINKED}
    with changes.member_write(user):
        if not user.connections.filter(**following).exists():
            user.connections.filter(service=LETTERBOXD).delete()
            user.connections.create(**following)
            background.send("sync_connections")


def read_diary(connection: Connection) -> None:
    agent = user_agent(SiteOptions.current().wikimedia_contact)
    entries = letterboxd.diary(settings.LETTERBOXD_URL, connection.account_name, agent)
    histories.import_new(connection, "Letterboxd", entries)
