from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.pages import MemberRequest, back, member_page
from chat import instructions


@member_page
def replies(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        form = request.POST
        instructions.save(
            request.user, form.get("call_me", ""), form.get("reply_language", ""), form.get("standing", "")
        )
        messages.success(request, _("Saved."))
        return back(request)
    context = {"instructions": instructions.of(request.user), "longest": instructions.LONGEST_STANDING}
    return render(request, "chat/settings.html", context)
