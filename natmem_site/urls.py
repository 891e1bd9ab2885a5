from django.urls import include, path, re_path

from chat.completions import views as completions
from memories import mcp
from natmem_site import views
from natmem_site.api import api, unknown

urlpatterns = [
    path("healthz", views.health),
    path("status/", views.status, name="status"),
    path("status/retry/", views.retry_jobs, name="retry-jobs"),
    path("api/v1/", api.urls),
    path("api/<path:rest>", unknown),
    path("v1/chat/completions", completions.complete),
    path("v1/embeddings", completions.embed),
    path("v1/models", completions.list_models),
    path("v1/models/<str:name>", completions.show_model),
    path("v1/<path:rest>", completions.unknown),
    re_path(r"^mcp/?$", mcp.answer),
    path("", include("accounts.urls")),
    path("", include("chat.urls")),
    path("", include("memories.urls")),
    path("", include("agenda.urls")),
    path("", include("personas.urls")),
    path("", include("imports.urls")),
    path("", include("privacy.urls")),
    path("", include("natmem_site.operating.urls")),
]

handler400 = views.bad_request
handler500 = "natmem_site.views.server_error"
