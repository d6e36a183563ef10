from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from recommender.admin.base import MadeElsewhere, show_links, show_secrets
from recommender.admin.users import may_manage
from recommender.models import ApiToken, DatasetKey, Invitation
from recommender.services import clients
from recommender.services.accounts import members
from recommender.services.errors import Refusal


@admin.register(ApiToken)
class ApiTokenAdmin(MadeElsewhere, admin.ModelAdmin[ApiToken]):
    list_display = ["__str__", "user", "created_at"]
    list_select_related = ["user"]
    search_fields = ["name", "user__username"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or obj.user == request.user or may_manage(request, obj.user)


class DatasetKeyForm(forms.ModelForm[DatasetKey]):
    dataset_name = forms.CharField(label="Data set", help_text="Its name. It is created if it is new.")

    class Meta:
        model = DatasetKey
        fields = ["dataset_name", "name", "is_read_only"]

    def clean_dataset_name(self) -> str:
        try:
            clients.client_dataset(self.cleaned_data["dataset_name"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data["dataset_name"]


@admin.register(DatasetKey)
class DatasetKeyAdmin(MadeElsewhere, admin.ModelAdmin[DatasetKey]):
    form = DatasetKeyForm
    list_display = ["__str__", "dataset", "is_read_only", "created_at"]
    list_select_related = ["dataset"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["dataset", "name", "is_read_only", "created_at"] if obj else DatasetKeyForm.Meta.fields

    def save_model(self, request: HttpRequest, obj: DatasetKey, form: Any, change: bool) -> None:
        vars(obj)["secret"] = clients.create_key(form.cleaned_data["dataset_name"], obj)

    def response_add(
        self, request: HttpRequest, obj: DatasetKey, post_url_continue: Any = None
    ) -> HttpResponse:
        advice = f"It opens only {obj.dataset}, through the API."
        return show_secrets(request, "Data set key", advice, {str(obj): vars(obj)["secret"]})


@admin.register(Invitation)
class InvitationAdmin(MadeElsewhere, admin.ModelAdmin[Invitation]):
    fields = ["note"]
    list_display = ["__str__", "expires_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return members.can_invite()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        closed = {"subtitle": "The site is closed to new members. To invite, set RECSITE_SIGNUP to invite."}
        return super().changelist_view(request, extra_context if members.can_invite() else closed)

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        vars(obj)["path"] = members.invite(obj)

    def response_add(
        self, request: HttpRequest, obj: Invitation, post_url_continue: Any = None
    ) -> HttpResponse:
        advice = f"It lets one person sign up, within {members.INVITATION_LIFETIME.days} days."
        return show_links(request, "Invitation link", advice, {str(obj): vars(obj)["path"]})
