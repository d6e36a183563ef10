"""Steps for tests of connections, taken through the pages, with the background work done in between."""

from datetime import timedelta

from django.test import Client
from django.utils import timezone

from recommender.models import Connection, FilmRequest, SignOut, SiteOptions
from recommender.services import connections, imports
from recommender.services.operations import status

PAGE = "/account/connections/"
LAST_WEEK = timezone.now() - timedelta(days=7)
OWNED = ["Horror A", "Horror B", "Horror C", "Horror D"]


def set_up(seerr_key="", **fields):
    options = SiteOptions.current()
    for name, value in fields.items():
        setattr(options, name, value)
    connections.save_options(options, seerr_key=seerr_key)


def browser_of(user):
    browser = Client()
    browser.force_login(user)
    return browser


def press(user, do, service=None, **fields):
    """Returns the page that follows. The service is the site's media server, unless another is named."""
    service = service or next(iter(SiteOptions.current().media_servers), "server")
    return browser_of(user).post(f"{PAGE}{service}/", {"do": do, "next": PAGE, **fields}, follow=True).text


def page_of(user, path=PAGE):
    return browser_of(user).get(path).text


def work():
    """Do what is due, as the background process would."""
    connections.make_calls()
    connections.run_syncs()
    imports.run_pending()
    connections.run_syncs()


def work_later():
    """Do what would be due once every wait is over."""
    for model in (Connection, FilmRequest, SignOut):
        model.objects.update(due_at=timezone.now())
    work()


def link(user, stand_in, name=None):
    set_up(**{stand_in.option: stand_in.url})
    press(user, "link", stand_in.service)
    connections.make_calls()
    stand_in.approve(user.connections.get(service=stand_in.service).code, name or user.username)
    work_later()
    assert user.connections.get(service=stand_in.service).state == "linked"


def approved(stand_in, server, name, *profile):
    """The account, from a server's client alone."""
    request = server.begin_link()
    stand_in.approve(request.code, name)
    return server.finish_link(request.secret, *profile)


def server_link(user):
    return user.connections.exclude(service="letterboxd").get()


def library_of(user):
    return sorted(user.library.exclude(film=None).values_list("film__title", flat=True))


def marks_of(user):
    return set(user.marks.values_list("film__title", "kind"))


def check_of(name):
    """A line of the Status page."""
    return next(check for check in status.checks() if check.name == name)
