from django.urls import path

from chat.views import why

urlpatterns = [
    path("memory/why/", why.show, name="why"),
    path("memory/why/answer/", why.answer, name="why-answer"),
]
