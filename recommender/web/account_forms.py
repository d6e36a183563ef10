from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.http import HttpRequest

from recommender.http import provider
from recommender.http.requests import member
from recommender.http.sign_in import try_password
from recommender.models import User
from recommender.services.accounts import members, provider_links


class SignUpForm(auth.UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username", "email")
        field_classes = {"username": auth.UsernameField}
        labels = {"email": "Email (optional)"}
        help_texts = {
            "username": "",
            "email": "Used only to reset your password, and for mail that you ask for.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and hard to guess."
        self.fields["password2"].help_text = ""


class NewcomerForm(forms.ModelForm[User]):
    """Signing up through the provider, so with no password."""

    class Meta(SignUpForm.Meta):
        help_texts = {
            "username": "",
            "email": "Used only to reset a password, and for mail that you ask for.",
        }


def confirm_password(request: HttpRequest, password: str) -> None:
    if not try_password(request, request.user.get_username(), password):
        raise forms.ValidationError("That is not your password.")


class FirstPasswordForm(auth.SetPasswordForm):
    def save(self, commit: bool = True) -> User:
        members.set_password(self.user, self.cleaned_data["new_password1"], end_access=False)
        return self.user


class NewPasswordForm(auth.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Whoever knew the old password could have linked an account of their own.
        if provider_links.is_linked(self.user) and self.user.has_usable_password():
            self.fields["unlink"] = forms.BooleanField(
                label=f"Also unlink {provider_links.provider_name()}",
                help_text="An account there can sign in as you. Tick this if you did not link it yourself.",
                required=False,
            )

    def save(self, commit: bool = True) -> User:
        end_access = self.cleaned_data.get("end_access", True)
        members.set_password(self.user, self.cleaned_data["new_password1"], end_access=end_access)
        if self.cleaned_data.get("unlink"):
            provider_links.unlink(self.user)
        return self.user


class ChangePasswordForm(NewPasswordForm, auth.PasswordChangeForm):
    end_access = forms.BooleanField(
        label="Also end my API tokens and Radarr feed", initial=True, required=False
    )

    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        confirm_password(self.request, self.cleaned_data["old_password"])
        return self.cleaned_data["old_password"]


class ConfirmedForm(forms.Form):
    """For a change that someone at an unattended browser must not be able to make."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request
        if provider.is_confirmed(request):
            del self.fields["password"]

    def clean_password(self) -> None:
        confirm_password(self.request, self.cleaned_data["password"])


class EmailForm(ConfirmedForm):
    email = forms.EmailField(label="New email address", max_length=254, required=False)
    remove = forms.BooleanField(label="Remove my address instead", required=False)
    field_order = ["email", "remove"]

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        if not member(request).email:
            del self.fields["remove"]

    def clean(self) -> None:
        email = self.cleaned_data.get("email")
        remove = self.cleaned_data.get("remove")
        if email and remove:
            self.add_error("email", "Give a new address or remove the old one, not both.")
        elif email == "" and not remove:
            self.add_error("email", "Enter the new address.")


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, required=False)
