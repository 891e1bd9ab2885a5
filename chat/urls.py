from django.urls import path

from chat.socket import ConversationSocket, SidebarSocket
from chat.views import attachment, conversation, dates, home, message, settings, sidebar, tokens, why

urlpatterns = [
    path("", home.home, name="home"),
    path("notices/dismiss/", home.dismiss_notices, name="dismiss-notices"),
    path("chat/", home.conversation_list, name="conversations"),
    path("chat/sidebar/", sidebar.show, name="sidebar"),
    path("chat/warm/", home.warm, name="warm"),
    path("chat/new/", home.start, name="start-conversation"),
    path("chat/<uuid:conversation_id>/", conversation.show, name="conversation"),
    path("chat/<uuid:conversation_id>/log/", conversation.show_log, name="conversation-log"),
    path("chat/<uuid:conversation_id>/warm/", conversation.warm, name="warm-conversation"),
    path("chat/<uuid:conversation_id>/retry/", conversation.retry, name="retry-reply"),
    path("chat/<uuid:conversation_id>/change/", conversation.change, name="change-conversation"),
    path("chat/<uuid:conversation_id>/export/", conversation.export, name="export-conversation"),
    path("chat/<uuid:conversation_id>/delete/", conversation.delete, name="delete-conversation"),
    path("chat/<uuid:conversation_id>/send/", attachment.send, name="send-files"),
    path("chat/<uuid:conversation_id>/files/<uuid:attachment_id>/", attachment.show, name="attachment"),
    path("chat/<uuid:conversation_id>/files/<uuid:attachment_id>/photo/", attachment.photo, name="attachment-photo"),
    path("chat/<uuid:conversation_id>/files/<uuid:attachment_id>/keep/", attachment.keep, name="keep-attachment"),
    path("messages/<uuid:message_id>/", message.show, name="message"),
    path("messages/<uuid:message_id>/edit/", message.edit, name="edit-message"),
    path("messages/<uuid:message_id>/keep-secret/", message.keep_secret, name="keep-secret"),
    path("messages/<uuid:message_id>/delete/", message.delete, name="delete-message"),
    path("messages/<uuid:message_id>/forget/", message.forget_offered, name="forget-offered"),
    path("memory/why/", why.show, name="why"),
    path("memory/why/answer/", why.answer, name="why-answer"),
    path("chat/<uuid:conversation_id>/attachments/<uuid:attachment_id>/dates/", dates.offer, name="attachment-dates"),
    path("settings/", settings.replies, name="settings"),
    path("settings/tokens/", tokens.token_list, name="tokens"),
]

socket_urlpatterns = [
    path("chat/sidebar/socket/", SidebarSocket.as_asgi()),
    path("chat/<uuid:conversation_id>/socket/", ConversationSocket.as_asgi()),
]
