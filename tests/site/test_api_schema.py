"""schemathesis sends what the OpenAPI schema allows and what it forbids, and no call may end in a server error."""

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error

from accounts import projects
from memories.documents import library

EXAMPLES = 6


def test_no_call_ends_in_a_server_error(ada, ben):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    headers = {"Authorization": f"Bearer {ada.token}"}
    statuses = []

    def real_ids():
        """Made anew for each call, which may delete them. With random ids, it would never get past the 404."""
        talk, project = ada.converse("My locker code is K-4719"), projects.create(ada.member, "Garden")
        return {
            "conversation_id": talk["id"],
            "message_id": talk["message_ids"][0],
            "memory_id": ada.remember("I keep bees"),
            "project_id": str(project.id),
            "member_id": str(ben.id),
            "document_id": str(library.add(ada.member, project, "notes.txt", b"Water on Tuesdays").pk),
        }

    def exercise(operation, mode):
        ids = real_ids() if "{" in operation.path else {"project_id": None}

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(case=operation.as_strategy(generation_mode=mode))
        def call(case):
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({name: value for name, value in ids.items() if name in part and value})
            statuses.append(case.call_and_validate(headers=headers, checks=[not_a_server_error]).status_code)

        call()

    for operation in (result.ok() for result in schema.get_all_operations()):
        exercise(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.body or operation.query:
            exercise(operation, schemathesis.GenerationMode.NEGATIVE)
    assert {200, 204, 422} <= set(statuses)
