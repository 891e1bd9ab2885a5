"""A member as the tests play one: with a token for the API, and signed in to the pages."""

from functools import cached_property, lru_cache

from django.db import connections
from django.test import Client
from django.utils import timezone

from accounts import projects, spaces, tokens
from accounts.scope import member_scope
from jobs import worker
from jobs.models import Job, Lane

PASSWORD = "correct horse battery"


@lru_cache(maxsize=8)
def _api_client(token):
    """A new client loads the middleware, which lists every static file."""
    return Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})


class Person:
    def __init__(self, member):
        self.member, self.name, self.id = member, member.name, member.id

    @cached_property
    def token(self):
        return tokens.add(self.member, "tests")

    @cached_property
    def pages(self):
        client = Client(headers={"Host": "localhost"})
        client.force_login(self.member, backend="django.contrib.auth.backends.ModelBackend")
        return client

    @cached_property
    def space(self):
        return spaces.own_space(self.member, projects.get(self.member))

    def scope(self):
        return member_scope(self.member)

    def htmx(self, path, **form):
        return self.pages.post(path, form, headers={"HX-Request": "true"})

    def read(self, path, **query):
        response = self.pages.get(path, query or None)
        assert response.status_code == 200, response
        return response.text

    def request(self, method, path, body=None):
        """A call under /api/v1, whatever its status."""
        client = _api_client(self.token)
        # Django's client would send a PUT the word "None".
        body = "" if body is None and method == "PUT" else body
        return getattr(client, method.lower())(f"/api/v1{path}", body, content_type="application/json")

    def call(self, method, path, body=None):
        response = self.request(method, path, body)
        assert response.status_code in (200, 204), response.text
        return response.json() if response.content else None

    def converse(self, *talk, **fields):
        """Store finished talk: texts that the member said, or whole messages."""
        messages = [{"role": "user", "text": each} if isinstance(each, str) else each for each in talk]
        return self.call("POST", "/conversations", {"messages": messages, "distill": False} | fields)

    def say(self, text, conversation=None, **fields):
        """One turn of chat, by default in a new conversation."""
        conversation = conversation or self.call("POST", "/conversations", fields)["id"]
        return self.call("POST", f"/conversations/{conversation}/reply", {"text": text}) | {
            "conversation": conversation
        }

    def remember(self, text, **fields):
        return self.call("POST", "/memories", {"text": text} | fields)["id"]

    def recall(self, query, **fields):
        return self.call("POST", "/recall", {"query": query} | fields)

    def recalled(self, query, **fields):
        """All the evidence as one text."""
        return "\n".join(item["text"] for item in self.recall(query, **fields)["items"])

    def memories(self, **query):
        return self.call("GET", "/memories", query)["items"]

    def log(self, conversation):
        return self.call("GET", f"/conversations/{conversation}/messages")["items"]


def settle(*lanes):
    """Run the jobs of these lanes to the end, without waiting until they are due. By default, only indexing."""
    lanes = lanes or [Lane.INDEXING]
    for _ in range(1000):
        if not Job.objects.filter(lane__in=lanes, state="waiting", space_id__isnull=False).update(
            run_at=timezone.now()
        ):
            return
        for lane in lanes:
            worker.run_next(lane)
    raise AssertionError("The jobs never finished.")


def tables():
    return connections["owner"].introspection.table_names()


def tables_holding(text):
    """Looks past row-level security, at every column of every table."""
    with connections["owner"].cursor() as cursor:

        def holds(table):
            cursor.execute(f"SELECT EXISTS (SELECT FROM {table} t WHERE t::text ILIKE %s)", [f"%{text}%"])
            return cursor.fetchone()[0]

        return {table for table in tables() if holds(table)}
