from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from recommender.admin.base import MadeElsewhere
from recommender.admin.links import show_links
from recommender.models import ApiToken, Invitation
from recommender.services import accounts


@admin.register(ApiToken)
class ApiTokenAdmin(MadeElsewhere, admin.ModelAdmin[ApiToken]):
    list_display = ["__str__", "user", "created_at"]
    list_select_related = ["user"]
    search_fields = ["name", "user__username"]


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin[Invitation]):
    fields = ["note"]
    list_display = ["__str__", "expires_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        vars(obj)["path"] = accounts.invite(obj)

    def response_add(
        self, request: HttpRequest, obj: Invitation, post_url_continue: Any = None
    ) -> HttpResponse:
        advice = f"It lets one person sign up, within {accounts.INVITATION_LIFETIME.days} days."
        return show_links(request, "Invitation link", advice, {str(obj): vars(obj)["path"]})
