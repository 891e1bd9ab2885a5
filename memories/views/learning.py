from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.pages import MemberRequest, back, member_page
from memories.actions import switches
from memories.models import Record


@member_page
def settings(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "memories/learning.html", {"categories": Record.topics()})
    form = request.POST
    switches.save(
        request.user, paused="paused" in form, ask_first="ask_first" in form, never_learn=form.getlist("never_learn")
    )
    messages.success(request, _("Saved."))
    return back(request)
