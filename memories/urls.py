from django.urls import path

from memories.views import changes, documents, forgetting, learning, lists, record, review

urlpatterns = [
    path("memory/", lists.facts, name="memories"),
    path("memory/timeline/", lists.timeline, name="timeline"),
    path("memory/promises/", lists.promises, name="promises"),
    path("memory/said/", lists.said, name="said"),
    path("memory/all/", lists.everything, name="all-memories"),
    path("memory/review/", review.queue, name="review"),
    path("memory/review/drop-guesses/", review.drop_guesses, name="drop-guesses"),
    path("memory/add/", changes.add, name="add-memory"),
    path("memory/change/", changes.change, name="change-memories"),
    path("memory/expiry/", changes.set_expiry, name="expire-memories"),
    path("memory/share/", changes.share, name="share-memories"),
    path("memory/forget/", forgetting.forget, name="forget-memories"),
    path("memory/<uuid:record_id>/", record.show, name="memory"),
    path("memory/<uuid:record_id>/actions/", record.actions, name="memory-actions"),
    path("memory/<uuid:record_id>/correct/", changes.correct, name="correct-memory"),
    path("memory/<uuid:record_id>/share/", changes.share, name="share-memory"),
    path("memory/<uuid:record_id>/decide/", review.decide, name="decide-memory"),
    path("memory/<uuid:record_id>/undo/", review.undo, name="undo-memory"),
    path("memory/<uuid:record_id>/reinstate/", review.reinstate, name="reinstate-memory"),
    path("settings/learning/", learning.settings, name="learning"),
    path("memory/documents/", documents.document_list, name="documents"),
    path("memory/documents/add/", documents.add, name="add-documents"),
    path("memory/documents/<uuid:document_id>/", documents.detail, name="document"),
    path("memory/documents/<uuid:document_id>/replace/", documents.replace, name="replace-document"),
    path("memory/documents/<uuid:document_id>/delete/", documents.delete, name="delete-document"),
]
