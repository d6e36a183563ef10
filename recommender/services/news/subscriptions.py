"""Asking for the weekly mail, confirming its address, and stopping it."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import F, QuerySet
from django.template.loader import render_to_string
from django.urls import get_script_prefix, reverse
from django.utils import timezone

from recommender.models import User, WeeklyMail
from recommender.services.base import throttles
from recommender.services.base.secrets import digest, new_secret
from recommender.services.errors import Refusal

log = logging.getLogger(__name__)

LINK_LIFETIME = timedelta(days=3)
# Asks out-of-office programs not to answer.
AUTOMATIC = {"Auto-Submitted": "auto-generated"}
_NO_LINK = {"link_address": "", "link_digest": "", "link_expires_at": None}


def is_offered() -> bool:
    """A worker has no request to take the site's address from, and a request's could be forged."""
    return settings.SENDS_EMAIL and bool(settings.PUBLIC_URL)


def link_to(route: str, *args: object) -> str:
    """A page's whole address. Only a request's thread has the site's subpath as its prefix."""
    path = reverse(route, args=args).removeprefix(get_script_prefix())
    return f"{settings.PUBLIC_URL.geturl()}/{path}" if settings.PUBLIC_URL else ""


def confirmed() -> QuerySet[WeeklyMail]:
    return WeeklyMail.objects.filter(address=F("user__email"), user__is_active=True).exclude(address="")


def awaiting_confirmation() -> QuerySet[WeeklyMail]:
    return WeeklyMail.objects.filter(
        link_address=F("user__email"), link_expires_at__gt=timezone.now(), user__is_active=True
    )


def ask(user: User, *, client_address: str) -> None:
    """Mail them a link that starts it, in place of any earlier one."""
    if not is_offered():
        raise Refusal("This site sends no weekly mail.")
    if not user.email:
        raise Refusal("Give your email address first.")
    if confirmed().filter(user=user).exists():
        raise Refusal("You get the weekly mail already.")
    daily = ((throttles.CONFIRM_MEMBER, str(user.pk)), (throttles.CONFIRM_EMAIL, user.email))
    throttles.spend((throttles.CONFIRM_ADDRESS, client_address), *daily)
    secret = new_secret()
    context = {"username": user.username, "site": link_to("home"), "link": link_to("confirm-mail", secret)}
    body = render_to_string("news/confirm_mail.txt", context)
    try:
        EmailMessage("Confirm your weekly mail from recsite", body, to=[user.email], headers=AUTOMATIC).send()
    except (OSError, ValueError):
        log.exception("A link to confirm the weekly mail could not be sent.", extra={"cause": "mail"})
        throttles.refund(*daily)
        raise Refusal("The link could not be sent. Check your address, or try again later.") from None
    expires_at = timezone.now() + LINK_LIFETIME
    link = {"link_address": user.email, "link_digest": digest(secret), "link_expires_at": expires_at}
    WeeklyMail.objects.update_or_create(
        user=user, defaults=link, create_defaults=link | {"stop_secret": new_secret()}
    )


def with_link(secret: str) -> QuerySet[WeeklyMail]:
    return awaiting_confirmation().filter(link_digest=digest(secret))


@transaction.atomic
def confirm(secret: str) -> bool:
    """Returns whether the link still worked."""
    mail = with_link(secret).select_for_update(of=["self"]).first()
    if mail:
        WeeklyMail.objects.filter(pk=mail.pk).update(address=mail.link_address, retry_at=None, **_NO_LINK)
    return mail is not None


def with_stop_secret(secret: str) -> QuerySet[WeeklyMail]:
    return WeeklyMail.objects.filter(stop_secret=secret)


def stop(user: User) -> None:
    """A link that has not been used ends too."""
    WeeklyMail.objects.filter(user=user).update(address="", **_NO_LINK)


def skip_this_week() -> None:
    """After a restore. The backup cannot know what was mailed after it was made."""
    now = timezone.now()
    WeeklyMail.objects.exclude(covered_until__gt=now).update(covered_until=now)
