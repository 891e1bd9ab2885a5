import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import SessionMiddlewareStack
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
pages = get_asgi_application()

from chat.urls import socket_urlpatterns  # noqa: E402 (needs the apps loaded)

application = ProtocolTypeRouter({"http": pages, "websocket": SessionMiddlewareStack(URLRouter(socket_urlpatterns))})
