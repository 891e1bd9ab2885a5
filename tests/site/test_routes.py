"""Finds every route, and tries it on Ada's things as her teammates, as another workspace's admin, and signed out."""

import re
import uuid

import pytest
from django.db import connections
from django.test import Client

from tests.support.fixtures import add_person
from tests.support.people import tables
from tests.support.routes import address, belongings, routes

SECRET = "Zanzibar"
OPEN_TO_ALL = {"healthz", "sign-in/", "api/v1/docs", "api/v1/openapi.json"}


@pytest.fixture
def hers(ada):
    return belongings(ada, SECRET, "A diary")


def tries(person, route, things):
    """The responses to each method. Ids also go wherever a form, a query or a body might take one."""
    form = {"text": "x", "name": "x", "title": "x", "label": "x", "query": "What is my safe word?", "q": "safe word"}
    form |= {"reads_personal": True, "record": things["record_id"], "like": things["persona_id"]}
    is_api = route.startswith(("api/", "v1/", "mcp"))
    headers = {"Host": "localhost"} | ({"Authorization": f"Bearer {person.token}"} if person and is_api else {})
    client = person.pages if person and not is_api else Client(headers=headers)
    path = address(route, things)
    yield client.get(path, form)
    if not is_api:
        yield client.post(f"{path}?record={things['record_id']}", form)
        return
    for method in (client.post, client.put, client.patch, client.delete):
        yield method(path, form | {"ids": [things["record_id"]]}, content_type="application/json")


def body(response):
    return b"".join(response).decode(errors="replace")


def rows_of(person):
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT DISTINCT table_name FROM information_schema.columns WHERE column_name = 'space_id'")
        rows = {}
        for table in {name for (name,) in cursor.fetchall()} & set(tables()):
            own = "SELECT id FROM accounts_space WHERE member_id = %s"
            cursor.execute(f"SELECT t::text FROM {table} t WHERE space_id IN ({own})", [person.id])
            rows[table] = set(cursor.fetchall())
    return rows


def test_signed_out_gets_nothing(hers):
    for route in set(routes()) - OPEN_TO_ALL:
        for response in tries(None, route, hers):
            to_sign_in = response.status_code == 302 and response["Location"].startswith("/sign-in/")
            assert to_sign_in or response.status_code in (401, 404, 405), route


@pytest.mark.parametrize("who", ["teammate", "admin teammate", "outsider"])
@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_her_things_look_missing_to_others_and_stay_as_they_were(ada, hers, who):
    person = add_person("Other", "Elsewhere" if who == "outsider" else None, is_admin=who != "teammate")
    missing, before = {name: uuid.uuid4() for name in hers}, rows_of(ada)
    for route in sorted(set(routes()) - {"sign-out/"}):
        # Her own workspace's admin may act on her there, and sees her privacy requests.
        if who == "admin teammate" and re.search("^(api/v1/)?admin/|request_id", route):
            assert SECRET not in body(next(tries(person, route, hers))), route
            continue
        responses = list(tries(person, route, hers))
        assert not [each for each in responses if SECRET in body(each)], route
        if "<uuid:" in route:
            statuses = [each.status_code for each in responses]
            assert min(statuses) >= 400, route
            assert statuses == [each.status_code for each in tries(person, route, missing)], route
    assert rows_of(ada) == before


def test_she_can_reach_them_herself(ada, hers):
    """Or the tests above could pass on wrong ids."""
    named = [route for route in routes() if "<uuid:" in route]
    refused = {route for route in named if next(tries(ada, route, hers)).status_code == 404}
    # Her message is no offer to forget, her persona has no picture, and her request no receipt.
    assert refused == {
        "messages/<uuid:message_id>/forget/",
        "personas/<uuid:persona_id>/picture/",
        "settings/privacy/<uuid:request_id>/receipt/",
    }
    assert len(named) > 50


@pytest.mark.parametrize("path", ["/api/v1/nothing", "/api/v1/memories/not-an-id"])
def test_an_unknown_api_path_is_answered_in_json(ada, path):
    response = Client(headers={"Host": "localhost", "Authorization": f"Bearer {ada.token}"}).delete(path)
    assert (response.status_code, response.json()) == (404, {"detail": "Not Found"})
