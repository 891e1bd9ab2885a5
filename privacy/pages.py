"""What every admin page shares."""

from functools import wraps
from typing import Any, TypeVar
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from pydantic import BaseModel, ValidationError

from accounts.pages import MemberRequest, View, optional_id, signed_in
from accounts.scope import scope

Filter = TypeVar("Filter", bound=BaseModel)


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


def ids(request: MemberRequest, field: str) -> list[UUID]:
    return [each for value in request.POST.getlist(field) if (each := optional_id(value))]


def query(request: MemberRequest, schema: type[Filter]) -> tuple[Filter, set[str]]:
    """The query string, as the API would read it, and the fields that were left out because they are not valid."""
    given = {name: value for name, value in request.GET.items() if value}
    try:
        return schema.model_validate(given), set()
    except ValidationError as error:
        bad = {str(each["loc"][0]) for each in error.errors()}
        return schema.model_validate({name: given[name] for name in given.keys() - bad}), bad
