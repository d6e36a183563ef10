from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.html import format_html

from recommender.admin.base import LargeTableAdmin, ratings_and_events, show_links
from recommender.http.requests import member
from recommender.models import User
from recommender.services import groups
from recommender.services.accounts import members, promotions
from recommender.services.base import changes
from recommender.services.errors import Refusal
from recommender.services.news import subscriptions


class KindFilter(admin.SimpleListFilter):
    """Shows members unless asked otherwise."""

    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("raters", "Data sets' raters")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        default, *others = super().choices(changelist)
        return iter([{**default, "display": "Members"}, *others])

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        return queryset.filter(dataset__isnull=not self.value())


RANKS = ["is_staff", "is_superuser"]
EXPOSED = "Other staff have had a way into this account"
ENDED = "its password, email address, sessions, tokens, feed and link to the sign-in provider"


class UserForm(auth_forms.UserChangeForm[User]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.is_exposed:
            for rank in self.fields.keys() & RANKS:
                self.fields[rank].help_text = f"{EXPOSED}, so promoting it ends {ENDED}."

    def clean(self) -> None:
        super().clean()
        if not all(self.cleaned_data.get(rank, True) for rank in ("is_active", *RANKS)):
            _check_not_last_administrator(self.instance)


class PasswordForm(auth_forms.AdminPasswordChangeForm):
    """A password that staff set is a reset."""

    def clean_usable_password(self) -> str:
        if self.cleaned_data["usable_password"] == "false":
            _check_not_last_administrator(self.user)
        return self.cleaned_data["usable_password"]

    def save(self, commit: bool = True) -> Any:
        password = self.cleaned_data["password1"] if self.cleaned_data["set_usable_password"] else None
        members.set_password(self.user, password)
        return self.user


@admin.register(User)
class UserAdmin(LargeTableAdmin, auth_admin.UserAdmin[User]):
    list_display = ["username", "email", "dataset", "is_staff", "is_active", "last_login", "their_ratings"]
    list_filter = [KindFilter, "is_staff", "is_active"]
    list_select_related = ["dataset"]
    actions = ["delete_selected", "make_reset_links"]
    filter_horizontal = []
    form = UserForm
    change_password_form = PasswordForm

    def lock(self) -> AbstractContextManager[None]:
        return changes.account_write()

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        with self.lock_for(request):
            answer = super().user_change_password(request, id, form_url)
            if isinstance(answer, HttpResponseRedirect) and (user := self.get_object(request, unquote(id))):
                _note_way_in(request, user)
            return answer

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        has_new_limit = "age_limit" in form.changed_data
        # A new limit can remove a library, and that lock must be taken before the member's row is.
        with changes.film_removal() if has_new_limit else nullcontext():
            obj.save(update_fields=form.changed_data if change else None)  # Members' own saves take no turn.
        if not obj.is_active:
            groups.leave_all(obj)
        if has_new_limit:
            members.apply_age_limit(obj)
        if any(getattr(obj, rank) for rank in RANKS if rank in form.changed_data):
            vars(obj)["needs_link"] = promotions.secure(obj, keep_email="email" in form.changed_data)
        if not change or "email" in form.changed_data:
            subscriptions.stop(obj)
            _note_way_in(request, obj)

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        if not vars(obj).get("needs_link"):
            return super().response_change(request, obj)
        advice = f"{EXPOSED}, so the promotion ended {ENDED}. This link sets a new password."
        return show_links(request, f"{obj} is promoted", advice, {obj.username: members.reset_path(obj)})

    @admin.display(description="ratings")
    def their_ratings(self, user: User) -> str:
        ratings_page = reverse("admin:recommender_rating_changelist")
        return format_html('<a href="{}?user={}">Show</a>', ratings_page, user.pk)

    @admin.action(description="Make one-time password reset links")
    def make_reset_links(self, request: HttpRequest, queryset: QuerySet[User]) -> HttpResponse | None:
        users = [user for user in queryset.filter(dataset=None) if self.has_change_permission(request, user)]
        if not users:
            self.message_user(request, "Choose members whose accounts you may change.", messages.ERROR)
            return None
        is_plain = not member(request).is_superuser
        paths = {user.username: members.reset_path(user, by_plain_staff=is_plain) for user in users}
        return show_links(request, "Password reset links", "Each works once, within three days.", paths)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return self.add_fieldsets
        if not obj.is_member:
            return [(None, {"fields": ["dataset", "outside_id"]})]
        ranks = RANKS if member(request).is_superuser else []
        fields = [
            "username",
            "password",
            "email",
            "age_limit",
            "is_active",
            *ranks,
            "last_login",
            "date_joined",
        ]
        return [(None, {"fields": fields})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["dataset", "outside_id", "last_login", "date_joined"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_delete_permission(request, obj) and (obj is None or obj.is_member)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or may_manage(request, obj)

    def search(self, rows: QuerySet[User], term: str) -> QuerySet[User]:
        return rows.filter(Q(username__icontains=term) | Q(email__icontains=term))

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return ratings_and_events(user__in=ids)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        members.delete_users(queryset)


def may_manage(request: HttpRequest, user: User) -> bool:
    """Whether the caller may change this account. Staff must not take over a superuser's."""
    return member(request).is_superuser or not user.has_rank


def _note_way_in(request: HttpRequest, user: User) -> None:
    if not member(request).is_superuser:
        promotions.note_exposed(user)


def _check_not_last_administrator(user: User) -> None:
    try:
        members.check_an_administrator_stays(User.objects.filter(pk=user.pk))
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None
