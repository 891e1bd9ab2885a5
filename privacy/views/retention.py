from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.models import AuditEntry, Project
from accounts.pages import MemberRequest, back, done, optional_id
from jobs.models import Job
from privacy import holds, workspace
from privacy.models import Hold, Period
from privacy.pages import admin_page
from privacy.requests import erasure
from privacy.retention import due, enforcing, periods

HINTS = {
    Period.Kind.CHAT_LOGS: gettext_lazy("The messages and their quotes go. What was learnt from them stays."),
    Period.Kind.DOCUMENTS: gettext_lazy("Counted from the upload."),
    Period.Kind.EPISODES: gettext_lazy("Counted from when it happened."),
    Period.Kind.FACTS: gettext_lazy("Counted from when it was last said. Pinned facts and open promises stay."),
    Period.Kind.SUPERSEDED: gettext_lazy("Counted from when it was replaced, retracted or expired."),
    Period.Kind.QUARANTINE: gettext_lazy("Those that nobody has accepted."),
    Period.Kind.AUDIT_LOG: gettext_lazy("It holds no one's words."),
}


@admin_page
def show(request: MemberRequest) -> HttpResponse:
    project, policies = _project(request), periods.stored()
    policy = policies.get(project.id if project else None, {})
    context = {
        "project": project,
        "projects": [(each, each.id in policies) for each in workspace.projects()],
        "fields": [
            {
                "kind": kind,
                "hint": HINTS[kind],
                "days": policy.get(kind),
                "is_for_ever": kind in policy and policy[kind] is None,
                "inherited": policies[None].get(kind) if project else None,
            }
            for kind in periods.kinds(project)
        ],
        "holds": Hold.objects.select_related("member", "project", "placed_by").order_by("created_at"),
    }
    return render(request, "privacy/retention.html", context | _last_run(request))


@require_POST
@admin_page
def preview(request: MemberRequest) -> HttpResponse:
    project = _project(request)
    policy = _policy(request, project)
    context = {
        "project": project,
        "periods": [(Period.Kind(kind).label, days) for kind, days in policy.items()],
        "effects": [each for each in due.preview(request.user, project, policy) if each.removed or each.held],
        "form": request.POST.items(),
    }
    return render(request, "privacy/_retention_preview.html", context)


@require_POST
@admin_page
def save(request: MemberRequest) -> HttpResponse:
    project = _project(request)
    periods.save(request.user, project, _policy(request, project))
    messages.success(request, _("Saved."))
    return done(request)


@admin_page
def run(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        project = _project(request)
        if "of" in request.POST and not _is_saved(project, _policy(request, project)):
            raise Refused(_("The periods above are not saved, so nothing was run. Choose “Preview and save” first."))
        enforcing.ask_for_run(request.user)
    return render(request, "privacy/_retention_run.html", _last_run(request))


@admin_page
def place_hold(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "privacy/_hold.html", {"members": workspace.members(), "projects": workspace.projects()})
    target_id = optional_id(request.POST.get("on"))
    holds.place(
        request.user, workspace.member_or_project(target_id) if target_id else None, request.POST.get("reason", "")
    )
    return done(request)


@require_POST
@admin_page
def release_hold(request: MemberRequest, hold_id: UUID) -> HttpResponse:
    erasure.release_hold(request.user, hold_id)
    return back(request)


def _project(request: MemberRequest) -> Project | None:
    # Not "project", which would also switch the sidebar's.
    project_id = optional_id(request.POST.get("of") or request.GET.get("of"))
    return workspace.project(project_id) if project_id else None


def _policy(request: MemberRequest, project: Project | None) -> periods.Policy:
    policy: dict[str, int | None] = {}
    for kind in periods.kinds(project):
        if f"{kind}_for_ever" in request.POST:
            policy[kind.value] = None
        elif days := request.POST.get(kind, "").strip():
            try:
                policy[kind.value] = int(days)
            except ValueError:
                raise periods.out_of_range() from None
    return policy


def _is_saved(project: Project | None, policy: periods.Policy) -> bool:
    stored = periods.stored().get(project.id if project else None, {})
    # For the workspace, "for ever" and no period are the same.
    return policy == {kind: days for kind, days in stored.items() if project or days}


def _last_run(request: MemberRequest) -> dict[str, object]:
    # Asked first: a run that ends in between has by then written its entry.
    asked = Job.objects.filter(kind=enforcing.on_demand.name, workspace_id=request.user.workspace_id)
    is_running = asked.exclude(state=Job.State.FAILED).exists()
    entry = AuditEntry.objects.filter(action="retention.run").order_by("number").last()
    removed = [(Period.Kind(kind).label, count) for kind, count in entry.details.items()] if entry else []
    return {"is_running": is_running, "last_run": entry, "removed": removed}
