"""The pages that a signed-out visitor sees."""

from contextlib import suppress
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac

from accounts import first_admin, preferences
from accounts.errors import Refused
from accounts.models import Member


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_account=not Member.objects.exists())

    def form_valid(self, form: Any) -> HttpResponse:
        _adopt_browser_zone(self.request, form.get_user())
        return super().form_valid(form)


def throttle_key(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """The name that failures count against. Hashed, because people type their password into that field."""
    name = (credentials or {}).get("username") or request.POST.get("username", "")
    return salted_hmac(
        "throttle", Member.normalize_username(name).strip().upper().lower(), algorithm="sha256"
    ).hexdigest()


def create_first_admin(request: HttpRequest, key: str) -> HttpResponse:
    first_admin.check(key)
    if request.method != "POST":
        return render(request, "accounts/first_admin.html")
    name = request.POST.get("username", "")
    try:
        return welcome(request, first_admin.create(key, name, request.POST.get("password", "")))
    except Refused as refusal:
        return render(request, "accounts/first_admin.html", {"error": refusal, "name": name}, status=422)


def welcome(request: HttpRequest, member: Member) -> HttpResponse:
    """Sign in a member who has just chosen a password."""
    _adopt_browser_zone(request, member)
    login(request, member, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("home")


def _adopt_browser_zone(request: HttpRequest, member: Member) -> None:
    if member.last_login is None:
        with suppress(Refused):
            preferences.set_locale(member, member.language, request.POST.get("time_zone", ""))
