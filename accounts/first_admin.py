"""The one-time link by which whoever started natmem creates its first admin."""

from django.db import connection, transaction
from django.http import Http404
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts import members
from accounts.errors import Refused
from accounts.models import Member


def is_needed() -> bool:
    return not Member.objects.filter(is_admin=True).exists()


def path() -> str:
    return reverse("first-admin", args=[_key()])


def check(key: str) -> None:
    if not constant_time_compare(key, _key()):
        raise Http404


@transaction.atomic
def create(name: str, password: str) -> Member:
    with connection.cursor() as cursor:
        # Two people who open the link at once must not both get in.
        cursor.execute("LOCK TABLE accounts_member IN SHARE ROW EXCLUSIVE MODE")
    if not is_needed():
        raise Refused(_("This link has just been used."))
    return members.add_to_named_workspace(None, name, password, is_admin=True)


def _key() -> str:
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]
