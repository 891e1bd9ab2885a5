from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts import spaces
from accounts.pages import MemberRequest, current_project, done, member_page
from memories import ledger
from memories.models import Record


@member_page
def record_list(request: MemberRequest) -> HttpResponse:
    records = Record.objects.filter(space__project=current_project(request), status=Record.Status.ACTIVE)
    page = Paginator(records.order_by("-said_at", "id"), 50).get_page(request.GET.get("page"))
    return render(request, "memories/list.html", {"page": page})


@require_POST
@member_page
def add(request: MemberRequest) -> HttpResponse:
    ledger.add(request.user, spaces.own_space(request.user, current_project(request)), request.POST.get("text", ""))
    return done(request)


@member_page
def correct(request: MemberRequest, record_id: UUID) -> HttpResponse:
    record = ledger.get(request.user, record_id)
    if request.method != "POST":
        return render(request, "memories/_correct.html", {"record": record})
    ledger.correct(request.user, record, request.POST.get("text", ""))
    return done(request)
