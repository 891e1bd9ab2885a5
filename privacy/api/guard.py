from collections.abc import Iterator
from contextlib import contextmanager

from django.http import Http404

from accounts import second_factor, tokens
from accounts.api import ApiRequest
from accounts.models import Member
from accounts.scope import scope


def admin_of(request: ApiRequest) -> Member:
    """To anyone but an admin, the call does not exist."""
    if not request.auth.is_admin:
        raise Http404
    if second_factor.is_missing(request.auth):
        raise tokens.NotAdmitted(403, "Admins must have a second factor. Sign in to natmem and set one up.")
    return request.auth


@contextmanager
def as_admin(request: ApiRequest) -> Iterator[Member]:
    with scope(admin_of(request).workspace_id):
        yield request.auth
