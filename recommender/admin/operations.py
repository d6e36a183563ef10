"""Builds, and the status page."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from recommender.admin.base import MadeElsewhere
from recommender.http.requests import form_page
from recommender.models import ModelBuild, Upload
from recommender.services import datasets
from recommender.services.base import changes
from recommender.services.operations import status


@admin.register(ModelBuild)
class ModelBuildAdmin(MadeElsewhere, admin.ModelAdmin[ModelBuild]):
    list_display = [
        "__str__",
        "dataset",
        "state",
        "started_at",
        "duration",
        "ratings",
        "films",
        "stored_size",
        "failure",
    ]
    list_filter = ["state"]
    exclude = ["key", "blend"]
    list_select_related = ["dataset"]

    @admin.display
    def duration(self, build: ModelBuild) -> str | None:
        return None if build.seconds is None else f"{build.seconds:.1f} s"

    @admin.display(description="size")
    def stored_size(self, build: ModelBuild) -> str:
        return filesizeformat(build.size)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.rebuild_now))
        return [path("rebuild/", view, name="rebuild"), *super().get_urls()]

    def rebuild_now(self, request: HttpRequest) -> HttpResponse:
        changes.request_rebuild(ratings=0, urgent=True)
        if fault := status.background_fault():
            problem = f"The rebuild is asked for, but cannot start yet. {fault.name}: {fault.state}."
            self.message_user(request, f"{problem} {fault.advice}", messages.WARNING)
        else:
            self.message_user(request, "A rebuild is next in line. Reload this page to follow it.")
        return redirect("admin:recommender_modelbuild_changelist")


@form_page
def status_page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if file := request.FILES.get("file"):
            datasets.receive_upload(file.name or "", file.chunks(datasets.CHUNK_BYTES))
        else:
            messages.error(request, "Choose a zip first.")
        return redirect("status")
    context = {
        "title": "Status",
        "checks": list(status.checks()),
        "uploads": Upload.objects.filter(is_whole=True).order_by("-pk")[:5],
        "is_importing": datasets.waiting_uploads().exists(),
        "largest": datasets.LARGEST_UPLOAD,
    }
    return render(request, "admin/status.html", admin.site.each_context(request) | context)
