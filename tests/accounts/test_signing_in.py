import pytest
from django.test import Client

from accounts import first_admin, members, roles, tokens
from accounts.errors import Refused
from accounts.models import Member
from tests.support.people import PASSWORD, tables_holding


def visitor():
    return Client(headers={"Host": "localhost"})


def sign_in(name, password):
    return visitor().post("/sign-in/", {"username": name, "password": password})


def with_token(token, method, path, body=None):
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})
    return getattr(client, method)(f"/api/v1{path}", body, content_type="application/json")


def test_the_first_link_makes_one_admin_and_then_is_dead(db):
    form = {"username": "妈妈", "password": PASSWORD, "time_zone": "Asia/Shanghai"}
    assert visitor().post("/welcome/guess/", form).status_code == 404
    assert visitor().post(first_admin.path(), form).status_code == 302
    used = visitor().post(first_admin.path(), form | {"username": "Eve"})
    assert used.status_code == 404 and "The first account exists already" in used.text
    assert list(Member.objects.values_list("name", "is_admin", "time_zone")) == [("妈妈", True, "Asia/Shanghai")]


def test_a_name_signs_in_whatever_its_case(ada):
    assert sign_in("ADA", PASSWORD).status_code == 302


def test_only_with_the_right_password_is_a_member_told_that_they_are_deactivated(ada, ben):
    roles.deactivate(ben.member, ada.member)
    assert "deactivated" in sign_in("ben", PASSWORD).text
    assert "do not match" in sign_in("ben", "wrong").text


def test_five_wrong_passwords_lock_that_name_and_no_other(ada, ben):
    assert [sign_in(name, "wrong").status_code for name in ("Ada", "ada", " ADA", "Ａda", "Ada")] == [200] * 4 + [429]
    assert sign_in("Ada", PASSWORD).status_code == 429
    assert sign_in("Ben", PASSWORD).status_code == 302


def test_a_password_typed_as_the_name_is_not_stored(db):
    assert sign_in("hunter2secret\0", "x").status_code == sign_in("hunter2secret", "x").status_code == 200
    assert not tables_holding("hunter2secret")


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("ada", PASSWORD, "taken"), (" ", PASSWORD, "empty"), ("Dee", "short", "at least 8")],
)
def test_a_bad_account_is_refused_by_its_cause(ada, name, password, cause):
    with pytest.raises(Refused, match=cause):
        members.add(ada.member.workspace, name, password)


def test_changing_the_password_signs_other_devices_out(ada):
    other = visitor()
    other.post("/sign-in/", {"username": "Ada", "password": PASSWORD})
    ada.member.refresh_from_db()
    assert ada.htmx("/settings/password/", current="wrong", new="a new password").status_code == 422
    ada.htmx("/settings/password/", current=PASSWORD, new="a new password")
    assert (ada.pages.get("/").status_code, other.get("/").status_code) == (200, 302)


def test_a_token_is_stored_hashed_and_can_be_revoked(ada):
    token = ada.call("POST", "/tokens", {"label": "phone"})["token"]
    assert not tables_holding(token.removeprefix(tokens.PREFIX))
    assert with_token(token, "get", "/status").status_code == 200
    ada.call("DELETE", f"/tokens/{ada.call('GET', '/tokens')[-1]['id']}")
    assert with_token(token, "get", "/status").status_code == 401


def test_a_read_only_token_recalls_and_changes_nothing(ada):
    fact, token = ada.remember("I keep bees"), tokens.add(ada.member, "reader", read_only=True)
    assert with_token(token, "post", "/recall", {"query": "Do I keep bees?"}).json()["items"]
    assert with_token(token, "delete", f"/memories/{fact}").status_code == 403
    assert with_token(token, "post", "/tokens", {"label": "wider"}).status_code == 403


def test_a_tied_token_reaches_only_its_project(ada, garden):
    private, token = ada.remember("I keep bees"), tokens.add(ada.member, "shed", project=garden)
    ada.call("PATCH", f"/projects/{garden.id}", {"reads_personal": True})
    with_token(token, "post", "/memories", {"text": "The roses are red"})
    assert [each["text"] for each in ada.memories(project_id=garden.id)] == ["The roses are red"]
    assert "bees" not in with_token(token, "post", "/recall", {"query": "Do I keep bees?"}).text
    assert with_token(token, "get", f"/memories/{private}").status_code == 404
    assert with_token(token, "get", "/memories", {"project_id": ada.space.project_id}).status_code == 404
    assert with_token(token, "post", "/tokens", {"label": "wider"}).status_code == 403


def test_calls_over_the_limit_are_told_when_to_come_back(ada, monkeypatch):
    monkeypatch.setattr(tokens, "CALLS_A_MINUTE", 2)
    # Five calls put three in one minute, even if the minute turns.
    refused = next(each for each in (ada.request("GET", "/status") for _ in range(5)) if each.status_code == 429)
    assert 0 < int(refused["Retry-After"]) <= 60
