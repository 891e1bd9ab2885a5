from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import Project
from accounts.pages import MemberRequest, back, choose_project, current_project, go, member_page, signed_in
from memories import forgetting
from memories.actions import review
from memories.documents import formats, library
from memories.models import Record
from memories.views.forgetting import confirmation, unticked

PER_PAGE = 50


@member_page
def document_list(request: MemberRequest) -> HttpResponse:
    project = current_project(request)
    page = Paginator(library.used_in(project), PER_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "to_review": review.waiting().count()}
    return render(request, "documents/list.html", context | upload_limit())


@require_POST
@signed_in
def add(request: MemberRequest) -> HttpResponse:
    """One file that is refused does not stop the others."""
    project, shared = current_project(request), request.POST.get("audience") == "project"
    outcomes, refusals = [], []
    for file in (files := _files(request)):
        began = timezone.now()
        try:
            document = library.add(request.user, project, file.name or "", contents(file), shared=shared)
            outcomes.append(_outcome(file, document, is_new=document.source.created_at >= began))
        except Refused as refusal:
            refusals.append(f"{file.name}: {refusal}")
    if len(refusals) == len(files):
        raise Refused(" ".join(refusals[:5]))
    for refusal_text in refusals[:5]:
        messages.error(request, refusal_text)
    for outcome in list(dict.fromkeys(outcomes))[:5]:
        messages.success(request, outcome)
    return back(request)


def _outcome(file: UploadedFile, document: Any, *, is_new: bool) -> str:
    names = {"file": file.name, "name": document.name}
    if not is_new:
        return _("“%(file)s” was not added: “%(name)s” has the same contents.") % names
    if document.name.split() != (file.name or "").split():
        return _("Added as “%(name)s”. The other “%(file)s” is still here.") % names
    if document.pages_left:
        return _("Added. Replies can draw on each page as soon as it is read.")
    return _("Added. Replies can now draw on it.")


@member_page
def detail(request: MemberRequest, document_id: UUID) -> HttpResponse:
    document = library.get(request.user, document_id)
    if document.space.member_id or document.space.project.kind != Project.Kind.EVERYONE:
        choose_project(request, document.space.project)
    passages = Record.objects.filter(source_id=document.pk).order_by("start")
    context = {
        "document": document,
        "page": Paginator(passages, PER_PAGE).get_page(request.GET.get("page")),
        "may_change": library.may_change(request.user, document),
        "blank_pages": library.blank_pages(document),
    }
    return render(request, "documents/detail.html", context | upload_limit())


@require_POST
@signed_in
def replace(request: MemberRequest, document_id: UUID) -> HttpResponse:
    document, file = library.get(request.user, document_id), _files(request)[0]
    current = library.replace(request.user, document, file.name or "", contents(file))
    return go(request, reverse("document", args=[current.pk]))


@member_page
def delete(request: MemberRequest, document_id: UUID) -> HttpResponse:
    document = library.get(request.user, document_id)
    if request.method != "POST":
        return confirmation(request, forgetting.Target(sources=[document.pk]), _("Delete this document?"), _("Delete"))
    library.delete(request.user, document, spared=unticked(request))
    return go(request, reverse("documents"))


def contents(file: UploadedFile) -> bytes:
    """Enough to tell that a file is over the limit, and no more."""
    return file.read(formats.LARGEST_FILE + 1)


def upload_limit() -> dict[str, object]:
    return {"largest": str(formats.LARGEST_FILE), "too_large": formats.too_large()}


def _files(request: MemberRequest) -> list[UploadedFile]:
    if files := request.FILES.getlist("file"):
        return files
    raise Refused(_("Choose a file first."))
