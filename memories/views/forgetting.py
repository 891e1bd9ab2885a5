from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.errors import Refused
from accounts.pages import MemberRequest, done, go, member_page, optional_id
from accounts.scope import in_force
from memories import forgetting
from memories.ledger import story
from memories.models import Record, Source
from memories.views import going
from memories.views.forms import chosen, current_page


def is_confirmed(request: MemberRequest) -> bool:
    return request.method == "POST" and "preview" not in request.POST


def unticked(request: MemberRequest) -> set[UUID]:
    left_out = set(request.POST.get("listed", "").split()) - set(request.POST.getlist("go"))
    return {each for value in left_out if (each := optional_id(value))}


def confirmation(
    request: MemberRequest, target: forgetting.Target, question: str, verb: str, remark: str = ""
) -> HttpResponse:
    """The dialog that shows what will go. It posts to the address that it came from."""
    target = replace(target, with_messages="with_messages" in request.POST)
    fallout, visible = forgetting.preview(target, request.user), in_force().space_ids
    lists = going.rows(fallout, target, unticked(request))
    unseen = [each for each in fallout.records.values() if each.space_id not in visible]
    newest = [each.id for each in fallout.records.values() if each.space_id in visible and not each.superseded_by]
    earlier = Record.objects.filter(superseded_by__in=newest, kind=Record.Kind.FACT, status=Record.Status.SUPERSEDED)
    named = (fallout.deleted[each] for each in target.sources if each in fallout.deleted)
    context = {
        "question": question,
        "verb": verb,
        "remark": remark,
        "listed": " ".join(str(row.id) for rows in lists.values() for row in rows if row.may_stay),
        "named_count": sum(each.kind == Source.Kind.MESSAGE for each in named),
        "with_messages": target.with_messages,
        "may_delete_messages": target.with_messages
        or (target.records and any(each.space_id in visible for each in fallout.messages_left)),
        "elsewhere": sum(each.space_id not in visible for each in fallout.messages_left),
        "others_records": sum(each.kind == Record.Kind.FACT for each in unseen),
        "revived": earlier.exclude(id__in=fallout.records),
        "backups": forgetting.backups.worded(fallout),
    }
    return render(request, "memories/_confirm.html", context | lists)


def ask_to_forget(request: MemberRequest, target: forgetting.Target) -> HttpResponse:
    return confirmation(
        request, target, ngettext("Forget this memory?", "Forget these memories?", len(target.records)), _("Forget")
    )


def forget_confirmed(request: MemberRequest, target: forgetting.Target) -> tuple[forgetting.Fallout, str]:
    """Less what was unticked. Returns what went, and the words that say so."""
    target = replace(target, spared=unticked(request), with_messages="with_messages" in request.POST)
    if set(target.records) <= set(target.spared):
        raise Refused(_("Nothing was forgotten, since the memory itself is unticked."))
    fallout = forgetting.forget(target, request.user)
    return fallout, _("Forgotten.") + " " + forgetting.backups.worded(fallout)


@member_page
def forget(request: MemberRequest) -> HttpResponse:
    records = chosen(request)
    target = forgetting.Target(records=[each.id for each in records])
    stops_sharing = len(records) == 1 and not records[0].space.member_id and story.original_of(records[0])[1]
    if not is_confirmed(request):
        if stops_sharing:
            remark = _("Only the shared copy goes. Your own memory stays.")
            return confirmation(request, target, _("Stop sharing this?"), _("Stop sharing"), remark)
        return ask_to_forget(request, target)
    fallout, outcome = forget_confirmed(request, target)
    page, shown = current_page(request)
    if page != "conversation":
        messages.success(request, _("No longer shared. Your own memory stays.") if stops_sharing else outcome)
    return go(request, reverse("memories")) if shown in fallout.records else done(request)
