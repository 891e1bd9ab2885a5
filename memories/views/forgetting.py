from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.pages import MemberRequest, done, member_page, optional_id
from accounts.scope import in_force
from memories import forgetting, ledger
from memories.models import Record, Source


def confirmation(
    request: MemberRequest, fallout: forgetting.Fallout, question: str, verb: str, **more: object
) -> HttpResponse:
    """The dialog that shows what will go. It posts to the address that it came from."""
    visible = in_force().space_ids
    records = [each for each in fallout.records.values() if each.space_id in visible]
    context = {
        "question": question,
        "verb": verb,
        "records": [each for each in records if each.kind != Record.Kind.UTTERANCE],
        "deleted": [each for each in fallout.deleted.values() if each.kind == Source.Kind.MESSAGE],
        "withdrawn": [each for each in fallout.withdrawn.values() if each.space_id in visible],
        "elsewhere": sum(each.space_id not in visible for each in fallout.withdrawn.values()),
    }
    return render(request, "memories/_confirm.html", context | more)


@member_page
def forget(request: MemberRequest) -> HttpResponse:
    """Of the memories named by `record` in the query string."""
    ids = [ledger.get(request.user, each).id for value in request.GET.getlist("record") if (each := optional_id(value))]
    if not ids:
        raise Refused(_("Choose at least one memory."))
    target = forgetting.Target(records=ids, with_messages="with_messages" in request.POST)
    if request.method == "POST":
        forgetting.forget(target, request.user)
        return done(request)
    fallout = forgetting.preview(target, request.user)
    return confirmation(request, fallout, _("Forget this?"), _("Forget"), may_delete_messages=True)


@require_POST
@member_page
def undo(request: MemberRequest, record_id: UUID) -> HttpResponse:
    forgetting.forget(forgetting.Target(unlearned=[ledger.get(request.user, record_id).id]), request.user)
    return done(request)
