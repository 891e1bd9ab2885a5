import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts import members, roles
from privacy.models import Invitation
from tests.support.people import PASSWORD, tables_holding


def link_in(response):
    return re.search(r"/join/[\w-]+/", response.text)[0]


def use(link, name="Dee", password=PASSWORD, **more):
    return Client(headers={"Host": "localhost"}).post(link, {"username": name, "password": password, **more})


def test_an_invitation_lets_one_person_join(ada):
    link = link_in(ada.htmx("/admin/invitations/"))
    assert not tables_holding(link.split("/")[2])
    assert use(link).status_code == 302
    dee = members.named("Dee")
    assert (dee.workspace_id, dee.is_admin) == (ada.member.workspace_id, False)
    assert use(link, "Eve").status_code == 404


def test_a_taken_name_does_not_use_up_the_invitation(ada, ben):
    link = link_in(ada.htmx("/admin/invitations/", admin="on"))
    assert "The name ben is taken" in use(link, "ben").text
    assert use(link).status_code == 302
    assert members.named("Dee").is_admin


def test_an_invitation_expires(ada):
    link = link_in(ada.htmx("/admin/invitations/"))
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert use(link).status_code == 404


def test_only_its_own_workspace_can_revoke_an_invitation(ada, cyd):
    link = link_in(ada.htmx("/admin/invitations/"))
    revoke = f"/admin/invitations/{Invitation.objects.get().id}/revoke/"
    assert cyd.htmx(revoke).status_code == 404
    assert ada.htmx(revoke).status_code == 200
    assert use(link).status_code == 404


def test_a_demoted_admin_cannot_come_back_through_their_own_invitation(ada, ben):
    link = link_in(ada.htmx("/admin/invitations/", admin="on"))
    roles.set_admin(ben.member, True, ada.member)
    ben.htmx(f"/admin/members/{ada.id}/role/")
    assert use(link).status_code == 404
    ben.call("PATCH", f"/admin/members/{ada.id}", {"is_admin": True})
    assert use(link).status_code == 404


def test_a_reset_link_sets_the_password_and_ends_other_sign_ins(ada, ben):
    ben.read("/")
    use(link_in(ada.htmx(f"/admin/members/{ben.id}/password/")), password="a new password")
    assert members.named("Ben").check_password("a new password")
    assert ben.pages.get("/").status_code == 302


def test_a_reset_link_dies_when_the_password_is_changed(ada, ben):
    link = link_in(ada.htmx(f"/admin/members/{ben.id}/password/"))
    ben.htmx("/settings/password/", current=PASSWORD, new="my own choice")
    assert use(link, password="taken over").status_code == 404
    assert members.named("Ben").check_password("my own choice")
    assert ada.call("GET", "/admin/invitations") == []


def test_a_reset_offers_to_revoke_the_tokens(ada, ben):
    ben.call("GET", "/status")
    for ticked, status in (({}, 200), ({"revoke_tokens": "on"}, 401)):
        link = link_in(ada.htmx(f"/admin/members/{ben.id}/password/"))
        assert 'name="revoke_tokens" checked' in ada.read(link)
        use(link, **ticked)
        assert ben.request("GET", "/status").status_code == status


def test_reactivating_revives_no_sign_in_token_or_link(ada, ben):
    link = link_in(ada.htmx(f"/admin/members/{ben.id}/password/"))
    ben.read("/")
    ben.call("GET", "/status")
    ada.htmx(f"/admin/members/{ben.id}/active/")
    assert not members.named("Ben").is_active
    ada.htmx(f"/admin/members/{ben.id}/active/", active="on")
    assert members.named("Ben").is_active
    assert ben.request("GET", "/status").status_code == 401
    assert ben.pages.get("/").status_code == 302
    assert use(link).status_code == 404


def test_the_last_admin_is_neither_demoted_nor_deactivated(ada, ben, cyd):
    for change in ("role", "active"):
        assert "last admin" in ada.htmx(f"/admin/members/{ada.id}/{change}/").text
    assert "Ben" in ada.read("/admin/members/")


def test_an_admin_has_no_power_in_another_workspace(ben, cyd):
    for change in ("role", "active", "password"):
        assert cyd.htmx(f"/admin/members/{ben.id}/{change}/").status_code == 404
    assert "Ben" not in cyd.read("/admin/members/")
