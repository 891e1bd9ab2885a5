"""A member's sign-ins, and the admin's pages for backups and models."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.pages import MemberRequest, back, member_page
from inference import catalogue
from inference.choices import EVIDENCE_RANGE, Choices
from memories import forming
from memories.index import models
from natmem_site.models import SignIn
from natmem_site.operating import installation, sign_ins
from operations.backups import inventory, schedule
from privacy.pages import admin_only

OVERDUE = timedelta(days=2)


@member_page
def sign_in_list(request: MemberRequest) -> HttpResponse:
    others = [each for each in sign_ins.of(request.user) if each.session_id != request.session.session_key]
    if request.method == "POST":
        sign_ins.end(request.user, others)
        messages.success(request, _("Your other devices are signed out."))
        return back(request)
    here = SignIn.objects.filter(session_id=request.session.session_key).first()
    return render(request, "operating/sign_ins.html", {"here": here, "others": others})


@require_POST
@member_page
def end_sign_in(request: MemberRequest, sign_in_id: UUID) -> HttpResponse:
    sign_ins.end(request.user, [get_object_or_404(SignIn, id=sign_in_id, member=request.user)])
    return back(request)


@admin_only
def backups(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        installation.back_up(request.user)
        messages.success(request, _("The backup is made."))
        return back(request)
    every = inventory.every()
    last = next((each for each in every if each.size), None)
    context = {
        "backups": every,
        "last": last,
        "is_overdue": last and timezone.now() - last.made_at > OVERDUE,
        "failure": schedule.last_failure(),
        "folder": settings.BACKUP_DIR,
        "days": settings.BACKUP_DAYS,
        "is_encrypted": bool(settings.BACKUP_PASSPHRASE),
        "may_change": installation.is_run_by(request.user),
    }
    return render(request, "operating/backups.html", context)


@admin_only
def model_list(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        installation.choose_models(request.user, _choices(request))
        messages.success(request, _("Saved. A new model takes over once it has been downloaded."))
        return back(request)
    about = _about_models()
    listed = [asdict(each) | {"about": about.get(each.name, "")} for each in models().catalogue()]
    context = {
        "chat_models": [each for each in listed if each["is_chat"]],
        "embedders": [each for each in listed if not each["is_chat"]],
        "status": models().status(),
        "plan": models().plan(),
        "choices": models().choices(),
        "connection": models().connection,
        "trust": forming.trust.standing(),
        "fixed": models().settings.fixed,
        "evidence": EVIDENCE_RANGE,
        "most_evidence": EVIDENCE_RANGE[-1],
        "forming_modes": _forming_modes(),
        "forming_now": _forming_modes()[models().plan().forming][0],
        "may_change": installation.is_run_by(request.user),
    }
    return render(request, "operating/models.html", context)


@require_POST
@admin_only
def try_model_again(request: MemberRequest) -> HttpResponse:
    installation.try_model_again(request.user)
    return back(request)


def _choices(request: MemberRequest) -> Choices:
    """A field that a variable has fixed is not sent, and keeps what was stored."""
    fields: dict[str, Any] = {name: request.POST.get(name, old) for name, old in asdict(models().choices()).items()}
    budget = str(fields["evidence_tokens"]).strip() or "0"
    if not (budget.isdecimal() and len(budget) < 9):
        raise Refused(_("The amount of memory in a reply must be a whole number."))
    fields["evidence_tokens"] = int(budget)
    try:
        return Choices(**fields)
    except ValueError as error:
        raise Refused(str(error)) from None


def _about_models() -> dict[str, str]:
    return {
        catalogue.QWEN_4B.name: _("The best answers. It needs a computer with 8 GB of memory."),
        catalogue.QWEN_2B.name: _("Quicker and simpler. It needs 4 GB of memory."),
        catalogue.QWEN_08B.name: _("For a small or slow computer."),
        catalogue.SMOL.name: _("For when no Qwen can be had. It knows little Chinese, and needs 6 GB of memory."),
        catalogue.STARTER.name: _("The starter model. It shows that natmem runs, but its answers are often wrong."),
        catalogue.MINILM.name: _("Small and quick, in English and Chinese."),
        catalogue.QWEN_EMBEDDING.name: _("Larger, and about twenty times slower on every message."),
    }


def _forming_modes() -> dict[str, tuple[str, str]]:
    return {
        "full": (_("Thorough"), _("The model writes up each topic, and keeps what was new.")),
        "direct": (_("Quick"), _("The model picks out facts in one pass.")),
        "rules": (_("Without the model"), _("Only plain statements, such as “I live in Leeds”, become facts.")),
    }
