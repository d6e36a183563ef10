"""Signing up, and looking after an account."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator

from recommender.http.repeats import showing_a_secret
from recommender.http.requests import client_address, form_page, member, next_page
from recommender.http.sign_in import SignInForm
from recommender.models import Feed
from recommender.services.accounts import feeds, members, promotions, provider_links, tokens
from recommender.services.base import throttles
from recommender.services.errors import Refusal
from recommender.services.news import subscriptions
from recommender.web.account_forms import (
    ChangePasswordForm,
    ConfirmedForm,
    EmailForm,
    FirstPasswordForm,
    NewPasswordForm,
    SignUpForm,
    TokenForm,
)
from recommender.web.actions import action
from recommender.web.provider import confirmed_if_no_password


@form_page
def sign_up(request: HttpRequest, invitation: str = "") -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("for-you")
    form = SignUpForm(request.POST if request.method == "POST" else None)
    context = {"next": request.GET.get("next", ""), "invitation": invitation}
    if form.is_bound:
        throttles.spend((throttles.SIGN_UP, client_address(request)))
    try:
        members.check_may_sign_up(invitation)
        if not form.is_valid():
            return render(request, "account/sign_up.html", context | {"form": form})
        user = form.save(commit=False)
        members.sign_up(user, invitation=invitation)
    except Refusal as refusal:
        return render(request, "account/sign_up.html", context | {"refusal": refusal}, status=403)
    login(request, user)
    return HttpResponseRedirect(next_page(request, "welcome"))


class SignIn(auth.LoginView):
    form_class = SignInForm
    template_name = "account/sign_in.html"


@method_decorator([login_required, confirmed_if_no_password], "dispatch")
class ChangePassword(SuccessMessageMixin[Any], auth.PasswordChangeView):
    template_name = "account/form.html"
    title = "Change your password"
    success_url = reverse_lazy("account")

    def get_form(self, form_class: Any = None) -> Any:
        if member(self.request).has_usable_password():
            return ChangePasswordForm(self.request, **self.get_form_kwargs())
        self.title = "Set a password"
        return FirstPasswordForm(**self.get_form_kwargs())

    def get_success_message(self, cleaned_data: dict[str, Any]) -> str:
        if "old_password" not in cleaned_data:
            return "Your password is set."
        if cleaned_data["end_access"]:
            return "Your password is changed, and any API tokens and feed are ended."
        return "Your password is changed."


class AskForReset(auth.PasswordResetView):
    token_generator = promotions.TOKENS
    template_name = "account/reset.html"
    email_template_name = "account/reset_email.txt"
    subject_template_name = "account/reset_subject.txt"
    success_url = reverse_lazy("password_reset")  # Which says what to do if nothing comes.

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not settings.SENDS_EMAIL:
            return render(request, self.template_name)
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        throttles.spend(
            (throttles.RESET_ADDRESS, client_address(self.request)),
            (throttles.RESET_EMAIL, form.cleaned_data["email"]),
        )
        messages.success(self.request, "If an account has that address, a link is on its way to it.")
        return super().form_valid(form)


class SetNewPassword(SuccessMessageMixin[Any], auth.PasswordResetConfirmView):
    token_generator = promotions.TOKENS
    form_class = NewPasswordForm
    template_name = "account/new_password.html"
    title = "Choose a new password"
    success_url = reverse_lazy("sign-in")
    success_message = "Your password is set. Sign in with it."

    def form_valid(self, form: Any) -> HttpResponse:
        if promotions.is_plain_staffs(form.user, self.request.session[auth.INTERNAL_RESET_SESSION_TOKEN]):
            promotions.note_exposed(form.user)
        return super().form_valid(form)


@form_page
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user = member(request)
    new_token = None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        new_token = tokens.create_token(user, form.cleaned_data["name"])
        form = TokenForm()
    context = {
        "form": form,
        "new_token": new_token,
        "tokens": user.tokens.order_by("-pk"),
        "is_linked": provider_links.is_linked(user),
        "offers_mail": settings.SENDS_EMAIL,
        "gets_mail": subscriptions.is_offered() and subscriptions.confirmed().filter(user=user).exists(),
    }
    page = render(request, "account/overview.html", context)
    return showing_a_secret(page) if new_token else page


@form_page
@login_required
def feed(request: HttpRequest) -> HttpResponse:
    user = member(request)
    address = None
    if request.POST.get("do") == "renew":
        address = request.build_absolute_uri(feeds.renew_feed(user))
    elif request.POST.get("do") == "revoke":
        feeds.revoke_feed(user)
        return redirect("account-feed")
    context = {"address": address, "has_feed": Feed.objects.filter(user=user).exists()}
    page = render(request, "account/feed.html", context)
    return showing_a_secret(page) if address else page


@form_page
@login_required
@confirmed_if_no_password
def delete_account(request: HttpRequest) -> HttpResponse:
    form = ConfirmedForm(request)
    try:
        if form.is_valid():
            members.delete_account(member(request))
            logout(request)
            messages.success(request, "Your account and everything in it are deleted.")
            return redirect("home")
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return render(request, "account/delete.html", {"form": form})


@action
def revoke_token(request: HttpRequest, token_id: int) -> None:
    tokens.revoke_token(member(request), token_id)
    messages.success(request, "That token no longer works.")


@form_page
@login_required
@confirmed_if_no_password
def change_email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request)
    if not form.is_valid():
        return render(request, "account/form.html", {"form": form, "title": "Change your email address"})
    email = form.cleaned_data["email"]
    user = member(request)
    stops_mail = email != user.email and subscriptions.confirmed().filter(user=user).exists()
    members.set_email(user, email)
    outcome = f"now {email}" if email else "removed"
    warning = " The weekly mail is off until you ask for it again." if stops_mail else ""
    messages.success(request, f"Your email address is {outcome}.{warning}")
    return redirect("account")
