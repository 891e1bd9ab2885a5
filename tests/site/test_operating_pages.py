from dataclasses import replace

import pytest
from django.conf import settings
from django.test import Client, override_settings

from accounts import members
from inference.choices import Choices
from inference.models import Models
from memories import engines
from natmem_site.backups import shelf
from natmem_site.models import SignIn
from tests.support.fixtures import QuickHasher
from tests.support.people import PASSWORD

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 Version/17.0 Safari/604.1"


@pytest.fixture(autouse=True)
def quick(tmp_path):
    hashers = [f"{QuickHasher.__module__}.QuickHasher"]
    with override_settings(PASSWORD_HASHERS=hashers, BACKUP_DIR=tmp_path):
        yield


@pytest.fixture
def models(db, tmp_path, monkeypatch):
    """Real models that have loaded nothing, with only the chat model fixed by a variable."""
    own = Models(replace(settings.MODELS, choices_file=tmp_path / "models.json"))
    monkeypatch.setattr(engines, "_models", own)
    yield own
    own.close()


def phone_of(person):
    phone = Client(headers={"Host": "localhost", "User-Agent": IPHONE})
    assert phone.post("/sign-in/", {"username": person.name, "password": PASSWORD}).status_code == 302
    return phone


def is_signed_in(client):
    return client.get("/settings/sign-ins/").status_code == 200


def test_a_member_sees_and_ends_a_sign_in(ada):
    phone = phone_of(ada)
    assert "Safari on iPhone" in ada.read("/settings/sign-ins/")
    ada.htmx(f"/settings/sign-ins/{SignIn.objects.get(system='iPhone').id}/end/")
    assert not is_signed_in(phone)


def test_signing_out_all_other_devices_keeps_this_one_and_other_members(ada, ben):
    here, there, bens = phone_of(ada), phone_of(ada), phone_of(ben)
    here.post("/settings/sign-ins/")
    assert [is_signed_in(each) for each in (here, there, bens)] == [True, False, True]


def test_another_members_sign_in_can_be_neither_seen_nor_ended(ada, ben):
    phone = phone_of(ben)
    assert "iPhone" not in ada.read("/settings/sign-ins/")
    assert ada.htmx(f"/settings/sign-ins/{SignIn.objects.get(system='iPhone').id}/end/").status_code == 404
    assert is_signed_in(phone)


def test_a_sign_in_from_before_a_new_password_is_not_listed(ada):
    phone_of(ada)
    members.set_password(ada.member, "another long password", by=None)
    assert "iPhone" not in ada.read("/settings/sign-ins/")


def test_an_admin_backs_up_and_sees_the_last_good_backup(ada):
    assert "There is no backup yet" in ada.read("/admin/backups/")
    ada.htmx("/admin/backups/")
    page = ada.read("/admin/backups/")
    assert "Last good backup" in page and shelf.every()[0].path.name in page


def test_an_admin_overrules_what_natmem_chose(ada, models):
    ada.htmx("/admin/models/", forming="rules", evidence_tokens="600")
    assert (models.plan().forming, models.plan().evidence_tokens) == ("rules", 600)
    page = ada.read("/admin/models/")
    assert "Now: Without the model" in page and "fixed this with NATMEM_CHAT_MODEL" in page


@pytest.mark.parametrize("form", [{"chat_model": "/etc/passwd"}, {"evidence_tokens": "5"}, {"evidence_tokens": "x"}])
def test_a_choice_that_is_not_on_offer_is_refused(ada, models, form):
    assert ada.htmx("/admin/models/", **form).status_code == 422
    assert models.choices() == Choices()


@pytest.mark.parametrize("path", ["/admin/models/", "/admin/backups/"])
def test_only_the_first_workspaces_admins_change_the_installation(ada, ben, cyd, models, path):
    assert ben.htmx(path, forming="rules").status_code == 404
    assert cyd.htmx(path, forming="rules").status_code == 422
    assert str(settings.BACKUP_DIR) not in cyd.read(path)
    assert (models.choices(), shelf.every()) == (Choices(), [])
