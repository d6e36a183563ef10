from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from recommender.http.requests import form_page
from recommender.models import Upload
from recommender.services.catalogue import datasets
from recommender.services.operations import status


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
