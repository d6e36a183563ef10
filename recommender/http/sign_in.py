"""Password checks for forms, which count towards the throttle."""

from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth
from django.http import HttpRequest

from recommender.http.requests import client_address
from recommender.models import User
from recommender.services.accounts import members
from recommender.services.base.throttles import Throttled


def try_password(request: HttpRequest, username: str, password: str) -> User | None:
    try:
        return members.check_password(username, password, address=client_address(request))
    except Throttled as throttled:
        vars(request)["retry_after"] = throttled.seconds  # The `Failures` middleware makes this a 429.
        raise forms.ValidationError(str(throttled)) from None


class SignInForm(auth.AuthenticationForm):
    error_messages = {
        **auth.AuthenticationForm.error_messages,
        "invalid_login": "The username or password is wrong.",
    }

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.request:
            given = self.cleaned_data
            self.user_cache = try_password(self.request, given["username"], given["password"])
            if self.user_cache is None:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data


class StaffSignInForm(AdminAuthenticationForm, SignInForm):
    pass
