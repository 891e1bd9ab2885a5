"""What every admin page shares."""

from functools import wraps
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase

from accounts.pages import MemberRequest, View, signed_in
from accounts.scope import scope


def admin_only(view: View) -> View:
    """For a view that opens its own scopes. To anyone but an admin, the page does not exist."""

    @signed_in
    @wraps(view)
    def guarded(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_admin:
            raise Http404
        return view(request, **arguments)

    return guarded


def admin_page(view: View) -> View:
    """Runs in one transaction with the workspace in force, and no space: an admin sees no content by default."""

    @admin_only
    @wraps(view)
    def scoped(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
        with scope(request.user.workspace_id):
            return view(request, **arguments)

    return scoped
