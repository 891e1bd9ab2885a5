from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.failures import worded
from accounts.pages import MemberRequest, current_project, optional_id, signed_in
from chat import why
from inference.engines import ModelError
from personas import roster
from personas.built_in import EVERYDAY


@signed_in
def show(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        context = {"project": current_project(request), "personas": roster.of(request.user)}
        return render(request, "chat/why.html", context)
    trial = _trial(request)
    try:
        steps = why.steps(trial)
    except ModelError as error:
        raise Refused(worded(error)) from error
    return render(request, "chat/why_steps.html", {"trial": trial, "steps": steps})


@require_POST
@signed_in
def answer(request: MemberRequest) -> HttpResponse:
    try:
        context = {"answer": why.answer(_trial(request), with_memory="with_memory" in request.POST)}
    except ModelError as error:
        context = {"error": worded(error)}
    except Refused as error:
        context = {"error": str(error)}
    return render(request, "chat/why_answer.html", context)


def _trial(request: MemberRequest) -> why.Trial:
    persona_id = optional_id(request.POST.get("persona")) or EVERYDAY
    return why.Trial(request.user, current_project(request), persona_id, request.POST.get("text", "").strip())
