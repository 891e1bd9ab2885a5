import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import SessionMiddlewareStack
from django.core.asgi import get_asgi_application

from natmem_site.proxies import behind_proxies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
pages = get_asgi_application()

from chat.urls import socket_urlpatterns  # noqa: E402 (needs the apps loaded)

sockets = SessionMiddlewareStack(URLRouter(socket_urlpatterns))
application = behind_proxies(ProtocolTypeRouter({"http": pages, "websocket": sockets}))
