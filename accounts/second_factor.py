"""A code from an authenticator app, or a recovery code, beside the password.

django-otp checks the codes, accepts each only once, and slows guessing. The app's key is a keyed hash of a random seed,
and recovery codes are stored as keyed hashes, so the journal can carry both across a restore and still hold no secret.
"""

import secrets
import unicodedata
from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts import audit, events, journal
from accounts.digests import digest
from accounts.errors import Refused
from accounts.models import Member, Workspace
from accounts.scope import scope

RECOVERY_CODES = 10
CODE_LENGTH = 10
# Without those that are mistaken for each other on paper.
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
Level = Workspace.SecondFactor


def is_set_up(member: Member) -> bool:
    return TOTPDevice.objects.filter(user=member).exists()


def is_required(member: Member) -> bool:
    return member.workspace.second_factor_for >= (Level.ADMINS if member.is_admin else Level.EVERYONE)


def is_missing(member: Member) -> bool:
    return is_required(member) and not is_set_up(member)


def codes_left(member: Member) -> int:
    return StaticToken.objects.filter(device__user=member).count()


def app(member: Member, seed: UUID | str) -> TOTPDevice:
    """It is not saved."""
    return TOTPDevice(user=member, name=str(seed), key=digest("second factor", member.id, seed))


def add(member: Member, seed: UUID | str, code: str) -> list[str]:
    """Once a code shows that the app has the key. Returns the recovery codes, which are not shown again."""
    with scope(member.workspace_id):
        Member.objects.select_for_update(no_key=True).get(id=member.id)
        if is_set_up(member):
            raise Refused(_("You have a second factor already."))
        # This saves the device, which a refusal rolls back.
        if not app(member, seed).verify_token(_plain(code)):
            raise Refused(_("That code is wrong. Type the one that the app shows now, and check your phone's clock."))
        audit.record("second_factor.add", member, member.id)
        return _new_codes(member)


def renew_codes(member: Member) -> list[str]:
    if not is_set_up(member):
        raise Refused(_("Set up a second factor first."))
    with scope(member.workspace_id):
        audit.record("second_factor.codes", member, member.id)
        return _new_codes(member)


def remove(member: Member, by: Member | None) -> None:
    """Where one is required, the member must then set up another before anything else."""
    if not is_set_up(member):
        raise Refused(_("%(name)s has no second factor.") % {"name": member.name})
    with scope(member.workspace_id):
        put(member, None, ())
        _note(member)
        audit.record("second_factor.remove", by, member.id, of=[member.id])
        events.access_changed(member.id)


def check(member: Member, code: str) -> None:
    """Call it outside any transaction, or the refusal would roll back the count of failures."""
    code = _plain(code)
    is_recovery = len(code) == CODE_LENGTH
    with scope(member.workspace_id):
        devices = (StaticDevice if is_recovery else TOTPDevice).objects.filter(user=member)
        device = devices.select_for_update().first()
        if device and not device.verify_is_allowed()[0]:
            raise Refused(_("After a wrong code you must wait a little, and longer each time. Try again shortly."))
        is_right = device and device.verify_token(_hashed(member, code) if is_recovery else code)
        if is_right and is_recovery:
            _note(member)
            audit.record("second_factor.recover", member, member.id, left=codes_left(member))
    if not is_right:
        raise Refused(_("That code is wrong, or has been used."))


def require(admin: Member, level: int) -> None:
    if level and not is_set_up(admin):
        raise Refused(_("Set up your own second factor first, under Settings, in Account."))
    with scope(admin.workspace_id):
        admin.workspace.second_factor_for = level
        admin.workspace.save(update_fields=["second_factor_for"])
        audit.record("second_factor.require", admin, admin.workspace_id, level=int(level))
        for member_id in admin.workspace.members.values_list("id", flat=True):
            events.access_changed(member_id)


@transaction.atomic
def put(member: Member, seed: str | None, hashes: Iterable[str]) -> None:
    """Replaces all that is stored. Without a seed, the member has no second factor."""
    TOTPDevice.objects.filter(user=member).delete()
    StaticDevice.objects.filter(user=member).delete()
    if seed:
        app(member, seed).save()
        _store_codes(member, hashes)


def _new_codes(member: Member) -> list[str]:
    codes = ["".join(secrets.choice(CODE_LETTERS) for _n in range(CODE_LENGTH)) for _m in range(RECOVERY_CODES)]
    StaticDevice.objects.filter(user=member).delete()
    _store_codes(member, (_hashed(member, code) for code in codes))
    _note(member)
    return [f"{code[:5]}-{code[5:]}" for code in codes]


def _store_codes(member: Member, hashes: Iterable[str]) -> None:
    device = StaticDevice.objects.create(user=member)
    StaticToken.objects.bulk_create(StaticToken(device=device, token=each) for each in hashes)


def _note(member: Member) -> None:
    seed = TOTPDevice.objects.filter(user=member).values_list("name", flat=True).first()
    hashes = list(StaticToken.objects.filter(device__user=member).values_list("token", flat=True))
    journal.note("second_factor", member.id, seed=seed, hashes=hashes)


def _hashed(member: Member, code: str) -> str:
    # That is all that django-otp's column holds.
    return digest("recovery code", member.id, code)[:16]


def _plain(code: str) -> str:
    """A Chinese keyboard types full-width digits, and apps show a code in two halves."""
    return "".join(each for each in unicodedata.normalize("NFKC", code[:100]).lower() if each.isalnum())
