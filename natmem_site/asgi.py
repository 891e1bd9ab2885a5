import os

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import SessionMiddlewareStack

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "natmem_site.settings")
django.setup(set_prefix=False)

# These need the apps loaded.
from chat.urls import socket_urlpatterns  # noqa: E402
from natmem_site import gate  # noqa: E402
from natmem_site.proxies import behind_proxies  # noqa: E402

sockets = gate.guarding_sockets(SessionMiddlewareStack(URLRouter(socket_urlpatterns)))
application = behind_proxies(ProtocolTypeRouter({"http": gate.Pages(), "websocket": sockets}))
