from django.contrib import admin
from django.urls import include, path

from ratings.web.health import check_health

handler400 = "ratings.web.errors.handle_bad_request"
handler500 = "ratings.web.errors.handle_server_error"

urlpatterns = [
    path("healthz", check_health, name="healthz"),
    path("api/", include("ratings.api.urls")),
    path("accounts/", include("ratings.web.accounts.urls")),
    path("moderation/", include("ratings.web.moderation.urls")),
    path("admin/", include("ratings.admin.operations.urls")),
    path("admin/", admin.site.urls),
    path("", include("ratings.web.dashboard.urls")),
]
