from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth
from django.http import HttpRequest

from recommender.models import User
from recommender.services import accounts
from recommender.services.throttles import Throttled
from recommender.web.address import client_address


def try_password(request: HttpRequest, username: str, password: str) -> User | None:
    try:
        return accounts.check_password(username, password, address=client_address(request))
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


class SignUpForm(auth.UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username", "email")
        field_classes = {"username": auth.UsernameField}
        labels = {"email": "Email (optional)"}
        help_texts = {"username": "", "email": "Used only to reset your password."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and hard to guess."
        self.fields["password2"].help_text = ""


class ConfirmedForm(forms.Form):
    """For a change that someone at an unattended browser must not be able to make."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request

    def clean_password(self) -> None:
        if not try_password(self.request, self.request.user.get_username(), self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class EmailForm(ConfirmedForm):
    email = forms.EmailField(label="New email address", max_length=254, required=False)
    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, required=False)
