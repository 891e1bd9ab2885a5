"""A member's pages for their second factor. Each change asks for the password, since a browser can be left open."""

import base64
import uuid

import segno
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import members, roles, second_factor
from accounts.pages import MemberRequest, go, member_page

SEED = "second_factor_seed"


@member_page
def show(request: MemberRequest) -> HttpResponse:
    member = request.user
    context = {"is_required": second_factor.is_required(member)}
    if request.method != "POST" and second_factor.is_set_up(member):
        return render(request, "accounts/second_factor.html", context | {"left": second_factor.codes_left(member)})
    # It is kept, since a phone reloads the page when its owner comes back from the app.
    seed = request.session.setdefault(SEED, str(uuid.uuid4()))
    if request.method == "POST":
        members.confirm_password(member, request.POST.get("current", ""))
        codes = second_factor.add(member, seed, request.POST.get("code", ""))
        del request.session[SEED]
        roles.end_sign_ins(member, spared_key=request.session.session_key)
        return render(request, "accounts/_recovery_codes.html", {"codes": codes})
    app = second_factor.app(member, seed)
    key = base64.b32encode(app.bin_key).decode()
    shown = {
        "link": app.config_url,
        "qr_code": segno.make(app.config_url).svg_data_uri(light="white"),
        "key": " ".join(key[start : start + 4] for start in range(0, len(key), 4)),
    }
    return render(request, "accounts/second_factor_set_up.html", context | shown)


@require_POST
@member_page
def renew_codes(request: MemberRequest) -> HttpResponse:
    members.confirm_password(request.user, request.POST.get("current", ""))
    return render(request, "accounts/_recovery_codes.html", {"codes": second_factor.renew_codes(request.user)})


@require_POST
@member_page
def remove(request: MemberRequest) -> HttpResponse:
    members.confirm_password(request.user, request.POST.get("current", ""))
    second_factor.remove(request.user, request.user)
    messages.success(request, _("Your second factor is removed."))
    return go(request, reverse("second-factor"))
