"""The form in which the installation's admin tests, connects and disconnects a model server."""

from dataclasses import replace
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.failures import worded
from accounts.pages import MemberRequest, back, signed_in
from accounts.text import checked
from inference.connection import Connection
from inference.engines import ModelError, Request, Turn
from inference.settings import is_address
from inference.status import LoadFailed
from memories.index import models
from natmem_site.operating import installation

LONGEST_FIELD = 4000
TRIAL_SECONDS = 90


@require_POST
@sensitive_post_parameters()
@signed_in
def change(request: MemberRequest) -> HttpResponse:
    """Outside any scope, since it calls a model."""
    installation.require_free_chat_model(request.user)
    action = request.POST.get("action")
    if action == "disconnect":
        installation.connect_server(request.user, None)
        messages.success(request, _("The server is disconnected. natmem goes back to a model of its own."))
        return back(request)
    connection = _connection(request)
    outcome = _trial(connection)
    if action != "connect" or "problem" in outcome:
        return render(request, "operating/_server_trial.html", outcome)
    installation.connect_server(request.user, Connection(connection.url, str(outcome["name"]), connection.key))
    messages.success(request, _("The server is connected."))
    return back(request)


def _connection(request: MemberRequest) -> Connection:
    url, model, key = (
        checked(request.POST.get(name, ""), label, LONGEST_FIELD, may_be_empty=True).strip()
        for name, label in (("url", _("Address")), ("model", _("Model name")), ("key", _("API key")))
    )
    if not is_address(url) or "@" in urlsplit(url).netloc or "?" in url:
        raise Refused(_("Give an address such as http://192.168.1.20:8080/v1, with no password in it."))
    if not (key.isascii() and key.isprintable()):
        raise Refused(_("The key holds a character that cannot be sent."))
    url = url.rstrip("/") + ("" if urlsplit(url).path.strip("/") else "/v1")
    # Sent to another address, the stored key would be shown to whoever is there.
    stored = models().connection
    return Connection(url, model, key or (stored.key if stored and stored.url == url else ""))


def _trial(connection: Connection) -> dict[str, object]:
    from inference.remote.watch import connect_chat

    settings = replace(connection.applied_to(models().settings), server_timeout=TRIAL_SECONDS)
    try:
        chat = connect_chat(settings)
        "".join(chat.stream(Request([Turn("user", "Say OK.")], 8)))
        # Some servers state a model's window only once it is loaded.
        return {"name": chat.name, "window": connect_chat(settings, chat).context_tokens}
    except LoadFailed as failure:
        return {"problem": worded(failure.problem.cause) + " " + _("Enter the name of the one to use.")}
    except ModelError as error:
        return {"problem": worded(error)}
