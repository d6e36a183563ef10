from django.contrib import admin
from django.urls import include, path

from recommender.admin.status import status_page

urlpatterns = [
    path("", include("recommender.web.urls")),
    path("api/", include("recommender.api.urls")),
    path("admin/status/", admin.site.admin_view(status_page), name="status"),
    path("admin/", admin.site.urls),
]

handler400 = "recommender.web.errors.bad_request"
handler403 = "recommender.web.errors.forbidden"
handler404 = "recommender.web.errors.not_found"
handler500 = "recommender.web.errors.server_error"
