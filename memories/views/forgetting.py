from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.models import Space
from accounts.pages import MemberRequest, done, go, member_page
from accounts.scope import in_force
from memories import forgetting
from memories.models import Record, Source
from memories.views.forms import chosen, current_page


def confirmation(
    request: MemberRequest, fallout: forgetting.Fallout, question: str, verb: str, **more: object
) -> HttpResponse:
    """The dialog that shows what will go. It posts to the address that it came from."""
    visible = in_force().space_ids
    records = [each for each in fallout.records.values() if each.space_id in visible]
    withdrawn = [each for each in fallout.withdrawn.values() if each.state == Source.State.LIVE]
    listed = [each for each in records if each.kind not in (Record.Kind.UTTERANCE, Record.Kind.SUMMARY)]
    earlier = Record.objects.filter(superseded_by__in=[each.id for each in records if not each.superseded_by])
    context = {
        "question": question,
        "verb": verb,
        "records": sorted(listed, key=lambda each: each.status != Record.Status.ACTIVE),
        "deleted": [each for each in fallout.deleted.values() if each.kind == Source.Kind.MESSAGE],
        "withdrawn": sorted((each for each in withdrawn if each.space_id in visible), key=lambda each: each.said_at),
        "shared": set(Space.objects.filter(member=None).values_list("id", flat=True)),
        "elsewhere": sum(each.space_id not in visible for each in withdrawn),
        "revived": earlier.filter(kind=Record.Kind.FACT, status=Record.Status.SUPERSEDED).exclude(
            id__in=fallout.records
        ),
    }
    return render(request, "memories/_confirm.html", context | more)


@member_page
def forget(request: MemberRequest) -> HttpResponse:
    records = chosen(request)
    target = forgetting.Target(records=[each.id for each in records], with_messages="with_messages" in request.POST)
    if request.method != "POST":
        question = ngettext("Forget this memory?", "Forget these memories?", len(records))
        fallout = forgetting.preview(target, request.user)
        return confirmation(request, fallout, question, _("Forget"), may_delete_messages=True)
    fallout = forgetting.forget(target, request.user)
    page, shown = current_page(request)
    if page != "conversation":
        messages.success(request, _("Forgotten."))
    return go(request, reverse("memories")) if shown in fallout.records else done(request)
