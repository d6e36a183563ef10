"""The weekly mail, sent to a real SMTP server on loopback."""

import re
from datetime import timedelta
from email import message_from_bytes, policy
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from django.core.mail.backends.smtp import EmailBackend
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from devtools.processes import free_port
from recommender import tasks
from recommender.models import Film, User, WeeklyMail
from recommender.services.accounts import members
from recommender.services.duplicates.merges import merge_films
from recommender.services.film_lists import entries, keeping
from recommender.services.histories import ratings
from recommender.services.news import mailing, subscriptions
from recommender.services.operations import backups
from recommender.services.operations.sweep import due_tasks
from tests.support.connections import browser_of, check_of
from tests.support.fixtures import add_films, make_member
from tests.support.household import group_of

SITE = "https://films.example.org"
PAGE = "/account/mail/"


class Inbox:
    def __init__(self):
        self.raw, self.refusals, self.hangs_up = [], {}, False

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals.get(address) == "hang up":
            server.transport.abort()
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.raw.append(envelope.content)
        if self.hangs_up:
            server.transport.abort()
        return "250 OK"

    def take(self):
        raw, self.raw = self.raw, []
        return [message_from_bytes(content, policy=policy.default) for content in raw]


@pytest.fixture
def inbox(settings):
    inbox = Inbox()
    server = Controller(inbox, "127.0.0.1", free_port(), server_hostname="localhost")
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, urlsplit(SITE)
    server.start()
    yield inbox
    server.stop()


@pytest.fixture
def wait(monkeypatch):
    def wait(**span):
        now, later = timezone.now, timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: now() + later)

    return wait


@pytest.fixture
def ada(db):
    return make_member("ada", email="ada@example.org")


@pytest.fixture
def shared(ada):
    ben = make_member("ben")
    return keeping.make_list(ben, "Ours", group=group_of(ben, ada))


def add(shared, title):
    film = Film.objects.filter(title=title).first() or add_films((title, 1995))[0]
    entries.add_film(shared.owner, shared.pk, film)
    return film


def ask(user, inbox):
    """Returns the path of the link."""
    browser_of(user).post(PAGE, {"do": "ask"})
    (mail,) = inbox.take()
    assert mail["To"] == user.email
    return re.search(rf"{SITE}(/mail/confirm/\w+/)", mail.get_content())[1]


def subscribe(user, inbox):
    assert Client().post(ask(user, inbox)).status_code == 302


def sweep(inbox):
    if "mail_news" in due_tasks():
        tasks.mail_news()
    assert not mailing.has_work()
    return inbox.take()


def news_in(mails):
    return [line for mail in mails for line in re.findall(r"^\* (.*?)\r?$", mail.get_content(), re.M)]


def test_a_mail_has_the_news_three_picks_and_a_way_out(ada, films, shared, inbox, wait):
    ratings.rate(ada, films["Horror A"], 5)
    keeping.change_list(shared.owner, shared.pk, name="Ours & <Amélie>\r\nBcc: x@example.org")
    add(shared, "Horror B")
    link = ask(ada, inbox)
    assert "Yes, send it" in Client().get(link).text
    assert sweep(inbox) == []
    Client().post(link)
    assert Client().post(link).status_code == 404
    tasks.mail_news()
    raw = inbox.raw[0]
    (mail,) = inbox.take()
    assert news_in([mail]) == ["ben added Horror B to Ours & <Amélie> Bcc: x@example.org"]
    picks = re.findall(rf"^\d\. (.*) \(\d+\)\s+\w.*\s+{SITE}/films/\d+/", mail.get_content(), re.M)
    assert len(picks) == 3
    assert set(ada.offers.values_list("film__title", flat=True)) == set(picks)
    assert not {"Horror A", "Horror B"} & set(picks)
    assert (mail["To"], mail["Bcc"]) == (ada.email, None)
    assert mail["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    stop = re.search(rf"List-Unsubscribe:\s+<{SITE}(\S+)>", raw.decode())[1]
    assert SITE + stop in mail.get_content()

    program = Client(enforce_csrf_checks=True)
    for title in ("Horror C", "Horror D"):  # The old mail's link stops a later subscription too.
        assert ">Unsubscribe</button>" in program.get(stop).text
        assert subscriptions.confirmed().exists()
        assert program.post(stop, {"List-Unsubscribe": "One-Click"}).status_code == 200
        wait(days=8)
        add(shared, title)
        assert sweep(inbox) == []
        subscribe(ada, inbox)


def test_links_keep_the_sites_subpath_outside_a_request(settings):
    settings.PUBLIC_URL = urlsplit(f"{SITE}:8443/films")
    assert subscriptions.link_to("for-you") == f"{SITE}:8443/films/for-you/"


def test_nothing_is_offered_without_the_sites_address(ada, inbox, settings):
    settings.PUBLIC_URL = None
    page = browser_of(ada).post(PAGE, {"do": "ask", "next": PAGE}, follow=True)
    assert "RECSITE_PUBLIC_URL" in page.text
    assert inbox.take() == []


def test_a_link_ends_with_time_a_newer_link_or_a_new_address(ada, inbox, wait):
    replaced, expired = ask(ada, inbox), ask(ada, inbox)
    assert Client().post(replaced).status_code == 404
    wait(days=3)
    assert Client().post(expired).status_code == 404
    for_old_address = ask(ada, inbox)
    User.objects.update(email="stranger@example.org")
    assert Client().post(for_old_address).status_code == 404
    assert not subscriptions.confirmed().exists()


def test_asking_cannot_flood_a_stranger_or_many(ada, inbox):
    browser = browser_of(ada)
    for address in ["one@example.org"] * 5 + [f"{n}@example.org" for n in range(5)]:
        members.set_email(ada, address)
        browser.post(PAGE, {"do": "ask"})
    assert [mail["To"][0] for mail in inbox.take()] == ["o", "o", "o", "0", "1"]


@pytest.mark.parametrize("change", ["by them", "by staff", "in the database", "inactive"])
def test_a_changed_account_gets_none(ada, shared, inbox, staff, change):
    subscribe(ada, inbox)
    add(shared, "Heat")
    for address in ("new@example.org", ada.email):
        if change == "by them":
            members.set_email(ada, address)
        elif change == "by staff":
            form = {"username": "ada", "is_active": "on", "email": address}
            assert staff.post(f"/admin/recommender/user/{ada.pk}/change/", form).status_code == 302
        else:
            User.objects.update(
                **{"is_active": False} if change == "inactive" else {"email": "x@example.org"}
            )
        assert sweep(inbox) == []


def test_one_mail_a_week_at_most_and_no_film_in_two(ada, shared, inbox, wait):
    subscribe(ada, inbox)
    heat = add(shared, "Heat")
    assert news_in(sweep(inbox)) == ["ben added Heat to Ours"]
    add(shared, "Ran")
    for days in (6, -30, 30):
        wait(days=days)
        assert sweep(inbox) == []
    (twin,) = add_films(("Heat", 1995))
    merge_films(twin, [heat])
    entries.remove_film(shared.owner, shared.pk, twin)
    add(shared, "Heat")
    wait(days=2)
    assert news_in(sweep(inbox)) == ["ben added Ran to Ours"]
    wait(days=7)
    assert sweep(inbox) == []


def test_a_second_worker_sends_nothing_even_if_the_first_stalls(ada, shared, inbox, wait, monkeypatch):
    subscribe(ada, inbox)
    add(shared, "Heat")
    open_server = mailing._open_server

    def let_another_work_first():
        monkeypatch.setattr(mailing, "_open_server", open_server)
        mailing.send_due()
        assert inbox.raw == []
        wait(hours=1)
        mailing.send_due()
        return open_server()

    monkeypatch.setattr(mailing, "_open_server", let_another_work_first)
    assert len(sweep(inbox)) == 1


@pytest.mark.parametrize("fault", ["crash", "no answer"])
def test_a_mail_that_may_have_gone_is_not_sent_again(ada, shared, inbox, wait, monkeypatch, fault):
    subscribe(ada, inbox)
    add(shared, "Heat")
    send = EmailBackend.send_messages

    def send_and_die(server, messages):
        send(server, messages)
        raise SystemExit

    if fault == "crash":
        with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
            patch.setattr(EmailBackend, "send_messages", send_and_die)
            mailing.send_due()
    inbox.hangs_up = True
    assert len(sweep(inbox)) == 1
    for days in (1, 7):
        wait(days=days)
        assert sweep(inbox) == []


def test_a_server_that_is_down_shows_on_the_status_page_and_is_tried_again(
    transactional_db, ada, shared, inbox, wait, settings
):
    subscribe(ada, inbox)
    add(shared, "Heat")
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert sweep(inbox) == []
    assert "Check EMAIL_URL." in check_of("Last error")
    settings.EMAIL_PORT = port
    wait(minutes=31)
    assert news_in(sweep(inbox)) == ["ben added Heat to Ours"]


@pytest.mark.parametrize(("answer", "retried"), [("450 Later", 1), ("hang up", 1), ("550 No such user", 0)])
def test_a_refused_address_holds_up_nobody(ada, shared, inbox, wait, answer, retried):
    cy = make_member("cy", email="cy@example.org")
    shared.group.members.add(cy)
    for member in (ada, cy):
        subscribe(member, inbox)
    add(shared, "Heat")
    inbox.refusals = {ada.email: answer}
    assert [mail["To"] for mail in sweep(inbox)] == [cy.email]
    inbox.refusals = {}
    wait(minutes=31)
    assert [mail["To"] for mail in sweep(inbox)] == [ada.email] * retried


def test_a_restored_backup_repeats_nothing(transactional_db, ada, shared, inbox, wait, tmp_path):
    subscribe(ada, inbox)
    add(shared, "Heat")
    backups.back_up(tmp_path / "backup.zip", lambda *step: None)
    assert len(sweep(inbox)) == 1
    call_command("flush", interactive=False)
    backups.restore(tmp_path / "backup.zip", lambda *step: None)
    assert sweep(inbox) == []
    add(shared, "Ran")
    wait(days=7)
    assert news_in(sweep(inbox)) == ["ben added Ran to Ours"]


def test_it_goes_with_the_account(ada, inbox):
    subscribe(ada, inbox)
    members.delete_account(ada)
    assert not WeeklyMail.objects.exists()
