"""The pages that a signed-out visitor sees. A browser is signed in only once every factor has been given."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth import login, logout
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts import audit, events, first_admin, preferences, second_factor
from accounts.errors import Refused
from accounts.models import Member
from accounts.scope import scope

HALFWAY = "halfway"
TIME_FOR_CODE = timedelta(minutes=10)


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_account=not Member.objects.exists())

    def form_valid(self, form: Any) -> HttpResponse:
        return welcome(self.request, form.get_user(), self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        """Only someone who knows the password learns that the account is deactivated."""
        typed = form.cleaned_data
        member = Member.objects.filter(name__iexact=typed.get("username", ""), is_active=False).first()
        is_deactivated = bool(member and member.check_password(typed.get("password", "")))
        return self.render_to_response(self.get_context_data(form=form, is_deactivated=is_deactivated))


def throttle_key(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """The name that failures count against. Hashed, because people type their password into that field."""
    name = (credentials or {}).get("username") or request.POST.get("username", "")
    return salted_hmac(
        "throttle", Member.normalize_username(name).strip().upper().lower(), algorithm="sha256"
    ).hexdigest()


def create_first_admin(request: HttpRequest, key: str) -> HttpResponse:
    first_admin.check(key)
    if not first_admin.is_needed():
        return render(request, "accounts/first_admin_made.html", status=404)
    if request.method != "POST":
        return render(request, "accounts/first_admin.html")
    name = request.POST.get("username", "")
    try:
        return welcome(request, first_admin.create(name, request.POST.get("password", "")))
    except Refused as refusal:
        return render(request, "accounts/first_admin.html", {"error": refusal, "name": name}, status=422)


def welcome(request: HttpRequest, member: Member, then: str = "") -> HttpResponse:
    """For a member who has just given or chosen their password."""
    if member.last_login is None:
        with suppress(Refused):
            preferences.set_locale(member, member.language, request.POST.get("time_zone", ""))
    then = then or reverse("home")
    if not second_factor.is_set_up(member):
        return _enter(request, member, then)
    # A session's key that someone else has planted must not come halfway with the member.
    request.session.cycle_key()
    until = (timezone.now() + TIME_FOR_CODE).timestamp()
    request.session[HALFWAY] = {
        "id": str(member.id),
        "hash": member.get_session_auth_hash(),
        "until": until,
        "then": then,
    }
    return redirect("sign-in-code")


@sensitive_post_parameters()
def ask_for_code(request: HttpRequest) -> HttpResponse:
    halfway = request.session.get(HALFWAY, {})
    member = Member.objects.filter(id=halfway.get("id"), is_active=True).first()
    if not member or halfway["hash"] != member.get_session_auth_hash() or halfway["until"] < timezone.now().timestamp():
        return redirect("sign-in")
    if request.method != "POST":
        return render(request, "accounts/code.html")
    try:
        second_factor.check(member, request.POST.get("code", ""))
    except Refused as refusal:
        return render(request, "accounts/code.html", {"error": refusal}, status=422)
    del request.session[HALFWAY]
    return _enter(request, member, halfway["then"])


def _enter(request: HttpRequest, member: Member, then: str) -> HttpResponse:
    if request.user.is_authenticated and request.user != member:
        _leave(request)
    login(request, member, backend="django.contrib.auth.backends.ModelBackend")
    with scope(member.workspace_id):
        audit.record("sign_in.begin", member, member.id)
    return redirect(then)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    _leave(request)
    return redirect("sign-in")


def _leave(request: HttpRequest) -> None:
    """Each of the member's sockets then checks its own sign-in, so only this browser's close."""
    member = request.user
    logout(request)
    if isinstance(member, Member):
        with scope(member.workspace_id):
            audit.record("sign_in.leave", member, member.id)
            events.access_changed(member.id)
