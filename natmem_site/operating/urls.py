from django.urls import path

from natmem_site.operating import model_server, views

urlpatterns = [
    path("settings/sign-ins/", views.sign_in_list, name="sign-ins"),
    path("settings/sign-ins/<uuid:sign_in_id>/end/", views.end_sign_in, name="end-sign-in"),
    path("admin/backups/", views.backups, name="admin-backups"),
    path("admin/models/server/", model_server.change, name="admin-model-server"),
    path("admin/models/", views.model_list, name="admin-models"),
    path("admin/models/try-again/", views.try_model_again, name="admin-try-model"),
]
