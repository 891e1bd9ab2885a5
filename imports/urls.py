from django.urls import path

from imports import actions, views

urlpatterns = [
    path("imports/", views.import_list, name="imports"),
    path("imports/begin/", views.begin, name="begin-import"),
    path("imports/paste/", views.paste, name="paste-import"),
    path("imports/export/", views.download, name="export"),
    path("imports/<uuid:import_id>/", views.detail, name="import"),
    path("imports/<uuid:import_id>/upload/", views.upload, name="upload-import"),
    path("imports/<uuid:import_id>/read/", views.doing(actions.read), name="read-import"),
    path("imports/<uuid:import_id>/answer/", views.answer, name="answer-import"),
    path("imports/<uuid:import_id>/start/", views.start, name="start-import"),
    path("imports/<uuid:import_id>/pause/", views.doing(actions.pause), name="pause-import"),
    path("imports/<uuid:import_id>/resume/", views.doing(actions.resume), name="resume-import"),
    path("imports/<uuid:import_id>/cancel/", views.doing(actions.cancel), name="cancel-import"),
    path("imports/<uuid:import_id>/undo/", views.doing(actions.undo), name="undo-import"),
    path("imports/<uuid:import_id>/remove/", views.doing(actions.remove, then_list=True), name="remove-import"),
]
