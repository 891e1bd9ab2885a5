from django.urls import include, path

from memories.views import forgetting, records

urlpatterns = [
    path("memory/", records.record_list, name="memories"),
    path("memory/add/", records.add, name="add-memory"),
    path("memory/forget/", forgetting.forget, name="forget-memories"),
    path("memory/<uuid:record_id>/correct/", records.correct, name="correct-memory"),
    path("memory/<uuid:record_id>/undo/", forgetting.undo, name="undo-memory"),
    path("", include("memories.documents.urls")),
]
