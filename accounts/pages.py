"""What every signed-in page shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from accounts import locks, projects, second_factor
from accounts.errors import Refused
from accounts.models import Member, Project
from accounts.scope import member_scope

View = Callable[..., HttpResponseBase]


class MemberRequest(HttpRequest):
    user: Member


def signed_in(view: View) -> View:
    """For a view that opens its own scopes. A foreign object and a missing one get the same 404."""

    @wraps(view)
    def guarded(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return go(request, reverse("sign-in")) if is_htmx(request) else redirect_to_login(request.get_full_path())
        if request.path != reverse("second-factor") and second_factor.is_missing(request.user):
            return go(request, reverse("second-factor"))
        try:
            return view(request, **arguments)
        except ObjectDoesNotExist:
            raise Http404 from None
        except Refused as refusal:
            return _refused(request, refusal)

    return guarded


def member_page(view: View) -> View:
    """For a view that runs, and renders, in one transaction under all that its member may see."""

    @signed_in
    @wraps(view)
    def scoped(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
        with member_scope(request.user):
            return view(request, **arguments)

    return scoped


def _refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    # The page stays as it is, with whatever was typed, and shows this as a notice.
    if is_htmx(request) or request.method != "POST":
        return HttpResponse(str(refusal), status=422, content_type="text/plain; charset=utf-8")
    messages.error(request, str(refusal))
    return back(request)


def is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def go(request: HttpRequest, url: str) -> HttpResponse:
    return HttpResponse(headers={"HX-Redirect": url}) if is_htmx(request) else redirect(url)


def back(request: HttpRequest) -> HttpResponse:
    """Show the page that the request came from again."""
    if is_htmx(request):
        return HttpResponse(headers={"HX-Refresh": "true"})
    origin = request.headers.get("Referer", "")
    return redirect(origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else "home")


def done(request: HttpRequest) -> HttpResponse:
    """Close the dialog. A conversation then updates itself in place, and any other page is loaded again."""
    return HttpResponse(status=204, headers={"HX-Trigger": "natmem:done"}) if is_htmx(request) else back(request)


def attachment(text: str, content_type: str, name: str, extension: str) -> HttpResponse:
    stem = "".join(each if each.isalnum() else "-" for each in name[:60]).strip("-") or "natmem"
    headers = {"Content-Disposition": content_disposition_header(True, f"{stem}.{extension}")}
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=headers)


def optional_id(value: str | None) -> UUID | None:
    try:
        return UUID(value) if value else None
    except ValueError:
        raise Http404 from None


def id_to_create(request: MemberRequest) -> UUID:
    """The same each time that a form is sent unchanged. A second sending waits here until the first has committed."""
    if "once" not in request.POST:
        return uuid4()
    files = [(each.name, each.size) for each in request.FILES.getlist("file")]
    sent = repr([request.user.id, request.path, sorted(request.POST.lists()), files])
    locks.creating(new_id := UUID(bytes=salted_hmac("once", sent, algorithm="sha256").digest()[:16], version=4))
    return new_id


def current_project(request: MemberRequest) -> Project:
    """The project that the request names, or else the one last chosen in the switcher."""
    if named := optional_id(request.POST.get("project") or request.GET.get("project")):
        return projects.get(request.user, named)
    mine = projects.of(request.user)
    return next((each for each in mine if str(each.id) == request.session.get("project")), mine[0])


def choose_project(request: MemberRequest, project: Project) -> None:
    if request.session.get("project") != str(project.id):
        request.session["project"] = str(project.id)
