"""How much a request may send: little for a stranger, and for a member what its route can use."""

import re
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from accounts import tokens
from chat import attachments
from imports import uploads
from memories import documents
from natmem_site.middleware import Respond
from natmem_site.refusals import is_call, refusal
from personas import files as persona_files

MB = 10**6
# Enough for any form that needs no sign-in.
FROM_ANYONE = 64_000
# The routes that take files, by name. Any other takes Django's DATA_UPLOAD_MAX_MEMORY_SIZE.
UPLOADS = {
    "add-documents": 20 * documents.formats.LARGEST_FILE,
    **dict.fromkeys(["replace-document", "api:add_document", "api:replace_document"], documents.formats.LARGEST_FILE),
    "api:attach": documents.formats.LARGEST_FILE,
    **dict.fromkeys(["start-conversation", "send-files"], attachments.MOST_FILES * documents.formats.LARGEST_FILE),
    **dict.fromkeys(["upload-import", "api:begin_import", "api:add_file"], uploads.LARGEST_UPLOAD),
    **dict.fromkeys(["import-persona", "api:import_persona"], persona_files.LARGEST_FILE),
}
# For the form around a file.
WRAPPING = MB
# Parsed, a value takes up to thirty times its bytes.
MOST_JSON_VALUES = 300_000


def largest(request: HttpRequest) -> int:
    return file + WRAPPING if (file := _largest_upload(request)) else settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def too_large(request: HttpRequest) -> HttpResponse:
    limit = _largest_upload(request) or largest(request)
    megabytes = limit // MB if limit % MB == 0 else limit // 2**20
    return refusal(request, 413, _("The request is over the limit of %(limit)s MB.") % {"limit": f"{megabytes:,}"})


def too_slow(request: HttpRequest) -> HttpResponse:
    return refusal(request, 408, _("The upload stopped before its end. Try again."))


def from_stranger(request: HttpRequest) -> HttpResponse | None:
    """The refusal, if the headers name no member. The body has not been read."""
    if is_call(request):
        try:
            tokens.admit(request)
        except tokens.NotAdmitted as fault:
            response = refusal(request, fault.status, str(fault))
            for name, value in fault.headers.items():
                response[name] = value
            return response
        return None
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    if auth.get_user(request).is_authenticated:
        return None
    return refusal(request, 413, _("Sign in before you send more than %(limit)d kB.") % {"limit": FROM_ANYONE // 1000})


def bounded_json(respond: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            if is_call(request) and not _largest_upload(request) and has_too_many_values(request.body):
                return refusal(request, 413, f"The request is over the limit of {MOST_JSON_VALUES:,} JSON values.")
        except RequestDataTooBig:
            return too_large(request)
        return respond(request)

    return middleware


def has_too_many_values(json: bytes) -> bool:
    """Counted without parsing. Each value follows a comma or a bracket that is outside every string."""

    def marks(text: bytes) -> int:
        return sum(map(text.count, (b",", b"[", b"{")))

    if marks(json) <= MOST_JSON_VALUES:
        return False
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    return marks(re.sub(b'"[^"]*"', b"", unescaped, count=2 * MOST_JSON_VALUES)) > MOST_JSON_VALUES


def _largest_upload(request: HttpRequest) -> int:
    """Only a multipart form is read from the disk piece by piece."""
    if request.content_type == "multipart/form-data":
        with suppress(Resolver404):
            return UPLOADS.get(resolve(request.path_info).view_name, 0)
    return 0
