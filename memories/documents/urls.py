from django.urls import path

from memories.documents import views

urlpatterns = [
    path("memory/documents/", views.document_list, name="documents"),
    path("memory/documents/add/", views.add, name="add-documents"),
    path("memory/documents/<uuid:document_id>/", views.detail, name="document"),
    path("memory/documents/<uuid:document_id>/replace/", views.replace, name="replace-document"),
    path("memory/documents/<uuid:document_id>/delete/", views.delete, name="delete-document"),
]
