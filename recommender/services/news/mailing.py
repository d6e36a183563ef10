"""Sends the weekly mails. Each is recorded before it goes, so a crash can lose one but never repeat one."""

import logging
import traceback
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTP, SMTPNotSupportedError, SMTPRecipientsRefused, SMTPResponseException

from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from recommender.models import FormerId, WeeklyMail
from recommender.services.news import subscriptions, week
from recommender.services.news.subscriptions import link_to
from recommender.services.news.week import WEEK, Line, Period
from recommender.services.recommending import lists, offers
from recommender.services.recommending.cards import Recommendation

log = logging.getLogger(__name__)

PICKS = 3
MAILS_A_TASK = 20
RETRY_AFTER = timedelta(minutes=30)
MOST_FILMS_REMEMBERED = 200


class _ServerDown(Exception):
    pass


def has_work() -> bool:
    return subscriptions.is_offered() and _due().exists()


def send_due() -> None:
    if not subscriptions.is_offered():
        return
    for user_id in list(_due().order_by("pk").values_list("pk", flat=True)[:MAILS_A_TASK]):
        try:
            _take_turn(user_id)
        except _ServerDown as down:
            log.error("The weekly mail could not be sent.", exc_info=down.__cause__, extra={"cause": "mail"})
            _due().update(retry_at=timezone.now() + RETRY_AFTER)  # Or each would wait for it in turn.
            return
        except Exception:
            log.exception("The weekly mail of member %s could not be sent.", user_id)


def _due() -> QuerySet[WeeklyMail]:
    """Unlike other waits, these do not end when the clock is set back, since that could repeat a mail."""
    now = timezone.now()
    is_new_week = Q(covered_until=None) | Q(covered_until__lte=now - WEEK)
    return subscriptions.confirmed().filter(is_new_week).exclude(retry_at__gt=now)


def _take_turn(user_id: int) -> None:
    mail = _due().filter(pk=user_id).select_related("user").first()
    if not mail:
        return
    row = WeeklyMail.objects.filter(pk=user_id)
    # Of two workers, only the first finds the row as it was read.
    unchanged = row.filter(covered_until=mail.covered_until, address=mail.address)
    if not unchanged.filter(retry_at=mail.retry_at).update(retry_at=timezone.now() + RETRY_AFTER):
        return
    period = _period_of(mail)
    merged_into = FormerId.objects.filter(pk__in=mail.told_film_ids).values_list("film", flat=True)
    lines = week.lines_for(mail.user, period, without=[*mail.told_film_ids, *merged_into])
    if not lines:
        unchanged.update(covered_until=period.until)
        return
    named = [film.pk for line in lines for film in line.films]
    top = lists.top_list(mail.user, counted=False)["results"]
    picks = [pick for pick in top if pick["movie"]["id"] not in named][:PICKS]
    message, server = _message_for(mail, lines, picks), _open_server()
    try:
        told = [*mail.told_film_ids, *named][-MOST_FILMS_REMEMBERED:]
        if unchanged.update(covered_until=period.until, told_film_ids=told):
            server.send_messages([message])
            offers.record(mail.user, (pick["movie"]["id"] for pick in picks))
    except OSError as error:
        if _was_not_taken(error):
            retry_at = timezone.now() + (WEEK if _is_for_good(error) else RETRY_AFTER)
            row.update(covered_until=mail.covered_until, told_film_ids=mail.told_film_ids, retry_at=retry_at)
        raise
    finally:
        _close(server)


def _period_of(mail: WeeklyMail) -> Period:
    """A mail that is late goes back to where the last one ended, by up to another week."""
    if not mail.covered_until:
        return week.unread_period(mail.user)
    period = week.unread_period(mail.user, 2 * WEEK)
    return period._replace(after=max(period.after, mail.covered_until))


def _message_for(mail: WeeklyMail, lines: list[Line], picks: list[Recommendation]) -> EmailMessage:
    stop_link = link_to("stop-mail", mail.stop_secret)
    context = {
        "username": mail.user.username,
        "news": [(_on_one_line(line.text), _link_for(line)) for line in lines],
        "picks": [
            (
                _on_one_line(pick["movie"]["title"]),
                pick["movie"]["year"],
                _on_one_line(pick["reason"]["text"] if pick["reason"] else ""),
                link_to("film", pick["movie"]["id"]),
            )
            for pick in picks
        ],
        "for_you": link_to("for-you"),
        "stop_link": stop_link,
    }
    headers = {"List-Unsubscribe": f"<{stop_link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    body = render_to_string("news/weekly_mail.txt", context)
    return EmailMessage(
        "Your week in films, from recsite", body, to=[mail.address], headers=headers | subscriptions.AUTOMATIC
    )


def _link_for(line: Line) -> str:
    if line.film_list:
        return link_to("list", line.film_list.pk)
    return "\n  ".join(link_to("film", film.pk) for film in line.films)


def _on_one_line(text: str) -> str:
    """So that no name can pass for a line of the site's own."""
    return " ".join(text.split())


def _open_server() -> BaseEmailBackend:
    server: BaseEmailBackend = get_connection()
    try:
        server.open()
        if isinstance(smtp := getattr(server, "connection", None), SMTP):
            smtp.ehlo_or_helo_if_needed()
    except OSError as error:
        _close(server)
        raise _ServerDown from error
    return server


def _close(server: BaseEmailBackend) -> None:
    with suppress(OSError):  # How a server says goodbye changes nothing of what it took.
        server.close()


def _was_not_taken(error: OSError) -> bool:
    """Whether the server refused the mail, or went silent before its text. Otherwise it may have it."""
    if isinstance(error, SMTPResponseException | SMTPRecipientsRefused | SMTPNotSupportedError):
        return True
    # A lost connection raises the same error at every step, so only its traceback tells which.
    steps = {frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)}
    return SMTP.mail.__code__ in steps or SMTP.rcpt.__code__ in steps


def _is_for_good(refusal: OSError) -> bool:
    """Whether the address itself was refused, with a code that says that trying again will not help."""
    answers = refusal.recipients.values() if isinstance(refusal, SMTPRecipientsRefused) else ()
    return any(code >= 500 for code, _ in answers)
