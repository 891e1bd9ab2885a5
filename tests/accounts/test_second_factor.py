import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts import second_factor
from tests.privacy.steps import erase, file_request
from tests.support.authenticator import code_for, set_up
from tests.support.people import PASSWORD, tables_holding
from tests.support.server import natmem


def halfway(name="Ada", path="/sign-in/"):
    browser = Client(headers={"Host": "localhost"})
    assert browser.post(path, {"username": name, "password": PASSWORD})["Location"] == "/sign-in/code/"
    return browser


def gets_in(code, name="Ada"):
    """As if the pause after an earlier wrong code were over."""
    for devices in (TOTPDevice.objects, StaticDevice.objects):
        devices.update(throttling_failure_count=0)
    browser = halfway(name)
    browser.post("/sign-in/code/", {"code": code})
    return browser.get("/").status_code == 200


def test_the_password_alone_opens_nothing_and_each_code_works_once(ada):
    key, recovery = set_up(ada)
    assert halfway().get("/admin/").status_code == 302
    code = code_for(key, ahead=1)
    assert [gets_in(each) for each in ("12345", code_for(key, ahead=5), code, code)] == [False, False, True, False]
    assert [gets_in(each) for each in (recovery[0].upper(), recovery[0], recovery[1])] == [True, False, True]
    assert "8 recovery codes are left" in ada.read("/settings/second-factor/")
    assert not tables_holding(recovery[2].replace("-", ""))


def test_a_code_may_be_typed_in_full_width_digits_and_leads_to_the_page_that_was_asked_for(ada):
    code = "".join(chr(ord(digit) + 0xFEE0) for digit in code_for(set_up(ada)[0], ahead=1))
    answer = halfway(path="/sign-in/?next=/admin/").post("/sign-in/code/", {"code": f"{code[:3]} {code[3:]}"})
    assert answer["Location"] == "/admin/"


def test_wrong_codes_slow_guessing_across_sign_ins(ada):
    key, _ = set_up(ada)
    assert "is wrong" in halfway().post("/sign-in/code/", {"code": "x"}).text
    assert TOTPDevice.objects.get().throttling_failure_count == 1
    TOTPDevice.objects.update(throttling_failure_count=10)
    assert "must wait" in halfway().post("/sign-in/code/", {"code": code_for(key, ahead=1)}).text


def test_a_halfway_sign_in_ends_with_time_and_with_the_password(ada, monkeypatch):
    _, recovery = set_up(ada)
    slow, outdated = halfway(), halfway()
    with monkeypatch.context() as later:
        later.setattr(timezone, "now", lambda now=timezone.now(): now + timedelta(minutes=11))  # noqa: B008
        assert slow.post("/sign-in/code/", {"code": recovery[0]})["Location"] == "/sign-in/"
    ada.htmx("/settings/password/", current=PASSWORD, new="a new password")
    assert outdated.post("/sign-in/code/", {"code": recovery[0]})["Location"] == "/sign-in/"


def test_setting_up_needs_the_password_and_a_code_and_ends_other_sign_ins(ada):
    other = Client(headers={"Host": "localhost"})
    other.post("/sign-in/", {"username": "Ada", "password": PASSWORD})
    assert "not your current password" in ada.htmx("/settings/second-factor/", current="wrong", code="1").text
    assert "code is wrong" in ada.htmx("/settings/second-factor/", current=PASSWORD, code="1").text
    assert not second_factor.is_set_up(ada.member)
    set_up(ada)
    assert (ada.pages.get("/").status_code, other.get("/").status_code) == (200, 302)
    for change in ("codes", "remove"):
        assert "not your current password" in ada.htmx(f"/settings/second-factor/{change}/", current="wrong").text


def test_new_recovery_codes_replace_the_old(ada):
    _, old = set_up(ada)
    new = re.findall(r"\b\w{5}-\w{5}\b", ada.htmx("/settings/second-factor/codes/", current=PASSWORD).text)
    assert (gets_in(old[0]), gets_in(new[0])) == (False, True)


def test_a_reset_link_does_not_pass_the_second_factor(ada, ben):
    set_up(ben)
    link = ada.call("POST", f"/admin/members/{ben.id}/password-link")["link"]
    assert halfway("Ben", link).get("/").status_code == 302


@pytest.mark.parametrize(("level", "binds_ben"), [("admins", False), ("everyone", True)])
def test_whoever_must_have_one_can_do_nothing_else_first(ada, ben, level, binds_ben):
    assert "your own second factor first" in ada.request("PUT", "/admin/second-factor", {"required_for": level}).text
    set_up(ada)
    ada.call("PUT", "/admin/second-factor", {"required_for": level})
    assert ada.call("GET", "/admin/second-factor") == {"required_for": level}
    assert (ben.pages.get("/").status_code == 302) == binds_ben

    ada.call("PATCH", f"/admin/members/{ben.id}", {"is_admin": True})
    assert ben.pages.get("/admin/")["Location"] == "/settings/second-factor/"
    assert ben.request("GET", "/admin/members").status_code == 403
    set_up(ben)
    assert ben.read("/admin/") and ben.call("GET", "/admin/members")


def test_an_admin_or_the_operator_removes_a_lost_one_and_the_member_sees_it(ada, ben, cyd):
    set_up(ada)
    set_up(ben)
    assert cyd.request("DELETE", f"/admin/members/{ben.id}/second-factor").status_code == 404
    assert "Remove your own" in ada.request("DELETE", f"/admin/members/{ada.id}/second-factor").text
    ada.call("DELETE", f"/admin/members/{ben.id}/second-factor")
    assert "Ada removed your second factor" in ben.read("/settings/privacy/")
    assert natmem("user", "remove-second-factor", "Ada").returncode == 0
    assert "Whoever runs natmem removed your second factor" in ada.read("/settings/privacy/")
    assert not TOTPDevice.objects.exists()


def test_a_restore_brings_back_no_password_only_sign_in_lost_phone_or_used_code(ada, ben, after_a_backup):
    lost, _ = set_up(ben)
    with after_a_backup():
        key, recovery = set_up(ada)
        assert gets_in(recovery[0])
        ada.call("PUT", "/admin/second-factor", {"required_for": "admins"})
        ben.htmx("/settings/second-factor/remove/", current=PASSWORD)
        new, _ = set_up(ben)
    assert [gets_in(each) for each in (recovery[0], recovery[1], code_for(key))] == [False, True, True]
    assert [gets_in(code_for(each), "Ben") for each in (lost, new)] == [False, True]
    assert ada.call("GET", "/admin/second-factor") == {"required_for": "admins"}


def test_an_erasure_takes_the_second_factor(ada, ben, monkeypatch):
    monkeypatch.setattr("privacy.scrub.run", lambda patience: [])
    set_up(ben)
    erase(ada, file_request(ada, "erasure", ben))
    assert not (TOTPDevice.objects.exists() or StaticDevice.objects.exists())
