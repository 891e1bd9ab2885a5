"""A program written against a release keeps working, or the changelog says how to change it."""

import json

import pytest
from django.conf import settings

from tests.promises import names
from tests.promises.household import RELEASES


def schema_of(release):
    return json.loads((release / "openapi.json").read_text(encoding="utf-8"))


def other_names_of(release):
    return {tuple(name) for name in json.loads((release / "names.json").read_text())}


def test_no_route_field_variable_or_flag_has_gone_unannounced(release, ada):
    today = names.in_schema(ada.call("GET", "/openapi.json")) | names.outside_schema(ada)
    changelog = (settings.ASSETS_DIR / "CHANGELOG.md").read_text(encoding="utf-8")
    released = names.in_schema(schema_of(release)) | other_names_of(release)
    missing = names.unannounced(names.broken(released, today), changelog)
    assert not missing, "Bring these back, or give each an entry in CHANGELOG.md:\n" + "\n".join(missing)


@pytest.mark.parametrize(
    ("change", "entry"),
    [
        (lambda paths, schemas: paths.pop("/api/v1/memories/{memory_id}/story"), "`GET /api/v1/memories/{id}/story`"),
        (lambda paths, schemas: schemas["Started"]["properties"].pop("id"), "`POST /api/v1/conversations`: `id`"),
        (lambda paths, schemas: schemas["NewMemory"]["required"].append("due_at"), "`POST /api/v1/memories`: `due_at`"),
        (
            lambda paths, schemas: schemas["Forgotten"]["properties"].update(records={"type": "string"}),
            "`POST /api/v1/memories/forget`:\n  `records`",
        ),
    ],
)
def test_a_break_of_the_schema_needs_its_own_entry(change, entry):
    changed = schema_of(RELEASES[0])
    change(changed["paths"], changed["components"]["schemas"])
    broken = names.broken(names.in_schema(schema_of(RELEASES[0])), names.in_schema(changed))
    assert len(names.unannounced(broken, "- `POST /api/v1/conversations` is faster.\n- Each `id` is shorter.")) == 1
    assert names.unannounced(broken, f"# Changelog\n\n- {entry} has changed.") == []


@pytest.mark.parametrize(
    "name", [("natmem user", "add", "--admin"), ("NATMEM_FORMING",), ("/mcp", "forget"), ("/healthz",)]
)
def test_a_name_that_has_gone_is_reported_once(name):
    released = other_names_of(RELEASES[0])
    assert names.broken(released, {each for each in released if each[: len(name)] != name}) == {name}
