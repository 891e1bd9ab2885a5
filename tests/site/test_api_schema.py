"""schemathesis sends what the OpenAPI schema allows and what it forbids, and no call may end in a server error."""

from functools import cache

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error

from accounts import projects
from memories.documents import Section, library

EXAMPLES = 3


def test_no_call_ends_in_a_server_error(ada, ben):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    headers = {"Authorization": f"Bearer {ada.token}"}
    statuses = []

    # With random ids, a call would never get past the 404.
    makers = {
        "conversation_id": lambda: ada.converse("My locker code is K-4719")["id"],
        "message_id": lambda: ada.converse("My locker code is K-4719")["message_ids"][0],
        "memory_id": lambda: ada.remember("I keep bees"),
        "project_id": lambda: projects.create(ada.member, "Garden").id,
        "member_id": lambda: ben.id,
        "document_id": lambda: library.store(ada.member, ada.space, "notes.txt", [Section("Water on Tuesdays")]).pk,
    }

    def exercise(operation, mode):
        # Made anew for each operation, which may delete them.
        real_id = cache(lambda name: str(makers[name]()))

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(case=operation.as_strategy(generation_mode=mode))
        def call(case):
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict) and "{" in operation.path:
                    part.update({name: real_id(name) for name in makers if name in part})
            statuses.append(case.call_and_validate(headers=headers, checks=[not_a_server_error]).status_code)

        call()

    for operation in (result.ok() for result in schema.get_all_operations()):
        exercise(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.body or operation.query:
            exercise(operation, schemathesis.GenerationMode.NEGATIVE)
    assert {200, 204, 422} <= set(statuses)
