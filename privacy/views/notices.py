"""The services through which members may have their reminders sent."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.pages import MemberRequest, done, optional_id
from agenda import notices
from privacy.pages import admin_page


@admin_page
def services(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        listed = [(each, notices.destination(each)) for each in notices.services()]
        return render(request, "agenda/services.html", {"services": listed})
    if "remove" not in request.POST:
        notices.allow(request.user, request.POST.get("name", ""), request.POST.get("url", ""))
    elif service_id := optional_id(request.POST["remove"]):
        notices.withdraw(request.user, service_id)
    else:
        raise Http404
    return done(request)
