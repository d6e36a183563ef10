from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from recommender.admin.base import LargeTableAdmin
from recommender.admin.links import show_links
from recommender.models import Rating, User
from recommender.services import accounts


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


@admin.register(User)
class UserAdmin(LargeTableAdmin, auth_admin.UserAdmin[User]):
    list_display = ["username", "email", "dataset", "is_staff", "is_active", "last_login", "their_ratings"]
    list_filter = [KindFilter, "is_staff", "is_active"]
    list_select_related = ["dataset"]
    actions = ["delete_selected", "make_reset_links"]
    filter_horizontal = []

    @admin.display(description="ratings")
    def their_ratings(self, user: User) -> str:
        return format_html(
            '<a href="{}?user={}">Show</a>', reverse("admin:recommender_rating_changelist"), user.pk
        )

    @admin.action(description="Make one-time password reset links")
    def make_reset_links(self, request: HttpRequest, queryset: QuerySet[User]) -> HttpResponse | None:
        users = [user for user in queryset.filter(dataset=None) if self.has_change_permission(request, user)]
        if not users:
            self.message_user(request, "Choose members whose accounts you may change.", messages.ERROR)
            return None
        paths = {user.username: accounts.reset_path(user) for user in users}
        return show_links(request, "Password reset links", "Each works once, within three days.", paths)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return self.add_fieldsets
        if not obj.is_member:
            return [(None, {"fields": ["dataset", "outside_id"]})]
        ranks = ["is_staff", "is_superuser"] if _is_superuser(request) else []
        fields = ["username", "password", "email", "is_active", *ranks, "last_login", "date_joined"]
        return [(None, {"fields": fields})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["dataset", "outside_id", "last_login", "date_joined"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_delete_permission(request, obj) and (obj is None or obj.is_member)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Otherwise staff could take over a superuser's account."""
        return _is_superuser(request) or obj is None or not (obj.is_staff or obj.is_superuser)

    def search(self, rows: QuerySet[User], term: str) -> QuerySet[User]:
        return rows.filter(Q(username__icontains=term) | Q(email__icontains=term))

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {"ratings": Rating.objects.filter(user__in=ids).count()}

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        accounts.delete_users(queryset)


def _is_superuser(request: HttpRequest) -> bool:
    return isinstance(request.user, User) and request.user.is_superuser
