"""The names that programs rely on: routes, fields, tools, commands, flags and variables.

A name is a path, such as ("POST /api/v1/recall", "(body)", "limit", "(integer)"). Steps in brackets are not words
that a program uses, but say where a word stands, or what it holds.
"""

import argparse
import pkgutil
import re

from django.conf import settings
from django.core.management import load_command_class
from django.test import Client

from chat.completions.calls import Call
from natmem_site.management import commands
from tests.support.routes import routes

REQUIRED = "(required)"
FOR_PROGRAMS = re.compile(r"healthz|mcp|v1/(?!<path)|api/v1/(docs|openapi)")


def in_schema(openapi):
    found = set()
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            # A program never sees what a part of a path is called.
            route = (f"{method.upper()} {re.sub(r'{[^}]*}', '{id}', path)}",)
            asked = [each for each in operation.get("parameters", []) if each["in"] == "query"]
            query = {
                "properties": {each["name"]: each["schema"] for each in asked},
                "required": [each["name"] for each in asked if each["required"]],
            }
            found.update(_fields((*route, "(query)"), query, openapi, sent=True))
            for body in operation.get("requestBody", {}).get("content", {}).values():
                found.update(_fields((*route, "(body)"), body["schema"], openapi, sent=True))
            for status, reply in operation["responses"].items():
                found.add((*route, f"({status})"))
                for body in reply.get("content", {}).values():
                    found.update(_fields((*route, f"({status})"), body.get("schema", {}), openapi, sent=False))
    return _with_beginnings(found)


def outside_schema(person):
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {person.token}"})
    other_routes = [(f"/{each.rstrip('/')}",) for each in routes() if FOR_PROGRAMS.match(each)]
    return _with_beginnings({*other_routes, *_openai(client), *_mcp(client), *_commands(), *_variables()})


def broken(released, today):
    """What has gone, and what a program must now send that it did not have to."""
    gone = {name for name in released - today if name[-1] != REQUIRED and (len(name) == 1 or name[:-1] in today)}
    return gone | {name for name in today - released if name[-1] == REQUIRED and name[:-2] in released}


def unannounced(names, changelog):
    """An entry announces a name if it has, in backticks, both its route or command and its last word."""
    entries = [" ".join(re.findall(r"`([^`]+)`", each)) for each in re.split(r"\n\s*\n|\n\s*[-*] ", changelog)]
    entries = [re.sub(r"{[^}]*}", "{id}", " ".join(each.split())) for each in entries]

    def is_in(entry, name):
        words = [step for step in name if not step.startswith("(")]
        return all(re.search(rf"(?<![\w/-]){re.escape(word)}(?![\w/-])", entry) for word in (words[0], words[-1]))

    return sorted(" ".join(name) for name in names if not any(is_in(entry, name) for entry in entries))


def _fields(at, schema, root, *, sent, within=()):
    yield at
    if (reference := schema.get("$ref")) and reference not in within:
        target = root
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from _fields(at, target, root, sent=sent, within=(*within, reference))
    # A reply that can no longer be null breaks nobody.
    if "type" in schema and (sent or schema["type"] != "null"):
        yield (*at, f"({schema['type']})")
    yield from ((*at, str(value)) for value in schema.get("enum", []))
    yield from ((*at, name, REQUIRED) for name in schema.get("required", []) if sent)
    for inner in [*schema.get("anyOf", []), *schema.get("allOf", []), *filter(None, [schema.get("items")])]:
        yield from _fields(at, inner, root, sent=sent, within=within)
    for name, inner in schema.get("properties", {}).items():
        yield from _fields((*at, name), inner, root, sent=sent, within=within)


def _keys(at, value):
    """Of a reply that has no schema."""
    yield at
    if isinstance(value, list):
        yield from (name for item in value for name in _keys(at, item))
    elif isinstance(value, dict):
        yield from (name for key, item in value.items() for name in _keys((*at, key), item))


def _openai(client):
    route, schema = "/v1/chat/completions", Call.model_json_schema()
    yield from _fields((route, "(body)"), schema, schema, sent=True)
    call = {"model": "natmem", "messages": [{"role": "user", "content": "Hello"}], "store": False}
    yield from _keys((route, "(200)"), client.post(route, call, content_type="application/json").json())
    listing = client.get("/v1/models").json()
    yield from _keys(("/v1/models", "(200)"), listing)
    yield from (("/v1/models", "(model)", each["id"]) for each in listing["data"])


def _mcp(client):
    def ask(method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accepted = {"Accept": "application/json, text/event-stream"}
        return client.post("/mcp", body, content_type="application/json", headers=accepted).json()["result"]

    for tool in ask("tools/list")["tools"]:
        yield from _fields(("/mcp", tool["name"]), tool["inputSchema"], tool["inputSchema"], sent=True)
    given = {"remember": ["text"], "recall": ["query"], "list": [], "correct": ["id", "text"], "forget": ["id"]}
    values = {"query": "What is my locker code?"}
    for number, (tool, wanted) in enumerate(given.items()):
        values["text"] = f"My locker code is K-471{number}"
        reply = ask("tools/call", name=tool, arguments={name: values[name] for name in wanted})
        result = reply.get("structuredContent", {})
        values["id"] = result.get("id", values.get("id"))
        yield from _keys(("/mcp", tool, "(result)"), result)


def _commands():
    for module in pkgutil.iter_modules(commands.__path__):
        if module.name != "migrate":
            parser = load_command_class("natmem_site", module.name).create_parser("natmem", module.name)
            yield from _flags((f"natmem {module.name}",), parser)


def _flags(at, parser):
    yield at
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    positional = [action for action in shown if not action.option_strings]
    for action in shown:
        if isinstance(action, argparse._SubParsersAction):
            yield from (name for verb, inner in action.choices.items() for name in _flags((*at, verb), inner))
            continue
        for flag in action.option_strings or [f"(argument {positional.index(action) + 1})"]:
            yield (*at, flag, "(alone)" if action.nargs == 0 else "(with a value)")
            yield from ((*at, flag, str(choice)) for choice in action.choices or ())
            if action.required and action.nargs != "*":
                yield (*at, flag, REQUIRED)


def _variables():
    """Another test holds this page to the variables that the code reads."""
    manual = (settings.ASSETS_DIR / "docs/configuration.md").read_text()
    return [(name,) for name in re.findall(r"(?m)^\| `([A-Z_]+)`", manual)]


def _with_beginnings(names):
    return {name[:length] for name in names for length in range(1, len(name) + 1)}
