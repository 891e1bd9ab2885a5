from django.urls import path

from personas import views

urlpatterns = [
    path("personas/", views.persona_list, name="personas"),
    path("personas/new/", views.create, name="create-persona"),
    path("personas/import/", views.import_file, name="import-persona"),
    path("personas/preview/", views.preview, name="preview-persona"),
    path("personas/<uuid:persona_id>/", views.edit, name="edit-persona"),
    path("personas/<uuid:persona_id>/export/", views.export, name="export-persona"),
    path("personas/<uuid:persona_id>/picture/", views.picture, name="persona-picture"),
    path("personas/<uuid:persona_id>/delete/", views.delete, name="delete-persona"),
]
