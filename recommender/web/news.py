"""Passing on a viewing, putting the news away, and the pages of the weekly mail."""

from datetime import datetime
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from recommender.http.requests import client_address, form_page, member
from recommender.services.errors import Refusal
from recommender.services.news import subscriptions, unrated, week
from recommender.web.actions import action, asked_first


@action
def pass_viewing(request: HttpRequest, viewing_id: int) -> None:
    viewing = unrated.pass_over(member(request), viewing_id)
    undo = reverse("undo-pass", args=[viewing_id])
    messages.success(request, f"Passed on rating {viewing.film}.", extra_tags=undo)


@action
def undo_pass(request: HttpRequest, viewing_id: int) -> None:
    unrated.ask_again(member(request), viewing_id)
    messages.success(request, "Undone.")


@action
def put_away(request: HttpRequest) -> None:
    user = member(request)
    until = _moment(request.POST.get("until"))
    week.put_away(user, until)
    before = urlencode({"after": user.news_read_until.isoformat()}) if user.news_read_until else ""
    messages.success(request, "This news is put away.", extra_tags=f"{reverse('bring-back-news')}?{before}")


@action
def bring_back(request: HttpRequest) -> None:
    after = request.GET.get("after")
    week.bring_back(member(request), _moment(after) if after else None)
    messages.success(request, "Undone.")


def _moment(text: str | None) -> datetime:
    try:
        moment: datetime = forms.DateTimeField().clean(text)
        return moment.astimezone()
    except (forms.ValidationError, OverflowError, ValueError):
        raise Refusal("That did not say which news it meant. Reload the page and try again.") from None


@login_required
def _mail_page(request: HttpRequest) -> HttpResponse:
    user = member(request)
    context = {
        "is_offered": subscriptions.is_offered(),
        "is_on": subscriptions.confirmed().filter(user=user).exists(),
        "is_awaited": subscriptions.awaiting_confirmation().filter(user=user).exists(),
    }
    return render(request, "news/mail.html", context)


@asked_first(_mail_page)
@action
def choose_mail(request: HttpRequest) -> None:
    user = member(request)
    if request.POST.get("do") == "ask":
        subscriptions.ask(user, client_address=client_address(request))
        messages.success(request, f"A link is on its way to {user.email}.")
    elif request.POST.get("do") == "stop":
        subscriptions.stop(user)
        messages.success(request, "The weekly mail is off.")


@form_page
def confirm_mail(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the button confirms, since mail scanners open every link."""
    if request.method == "POST" and subscriptions.confirm(secret):
        messages.success(request, "The weekly mail is on.")
        return redirect("account-mail" if request.user.is_authenticated else "home")
    mail = subscriptions.with_link(secret).first()
    return render(request, "news/confirm.html", {"mail": mail}, status=200 if mail else 404)


@csrf_exempt
@form_page
def stop_mail(request: HttpRequest, secret: str) -> HttpResponse:
    """A mail program posts here with no cookie, and RFC 8058 forbids answering it with a redirect."""
    mail = get_object_or_404(subscriptions.with_stop_secret(secret))
    if request.method == "POST":
        subscriptions.stop(mail.user)
    return render(request, "news/stop.html", {"is_on": mail.address and request.method != "POST"})
