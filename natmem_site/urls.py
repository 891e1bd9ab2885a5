from django.urls import include, path

from natmem_site import views
from natmem_site.api import api

urlpatterns = [
    path("healthz", views.health),
    path("status/", views.status, name="status"),
    path("status/retry/", views.retry_jobs, name="retry-jobs"),
    path("api/v1/", api.urls),
    path("", include("accounts.urls")),
    path("", include("chat.urls")),
    path("", include("memories.urls")),
    path("", include("imports.urls")),
    path("", include("privacy.urls")),
    path("", include("natmem_site.operating.urls")),
]

handler400 = views.bad_request
