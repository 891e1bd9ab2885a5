"""Every route, and one of each thing that a route can name."""

import re

from django.urls import URLResolver, get_resolver

from accounts import projects
from agenda import addresses
from chat import attachments, conversations
from imports import actions as imports
from memories.actions import lists
from memories.documents import library
from memories.documents.sections import Section
from natmem_site.models import SignIn
from privacy import holds, invitations
from privacy.requests import filing
from tests.support.people import settle


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route.strip("^?$")]


def address(route, things):
    """A route that names a new kind of thing fails here, until `belongings` has one."""
    return "/" + re.sub(r"<(\w+):(\w+)>", lambda part: str(things[part[2]]) if part[1] == "uuid" else "x", route)


def belongings(admin, private, known):
    """Their ids, by the names that routes give them. Other admins may see the words `known`, and never `private`."""
    member, project = admin.member, projects.create(admin.member, known)
    talk = admin.converse(private, {"role": "assistant", "name": private, "text": private}, title=private)
    fact = admin.remember(f"My safe word is {private}")
    admin.call("PATCH", "/settings", dict.fromkeys(["call_me", "reply_language", "standing_instructions"], private))
    admin.call("POST", "/tokens", {"label": private})
    sheet = dict.fromkeys(["name", "identity", "tone", "boundaries", "greeting", "examples"], private)
    admin.read(f"/chat/{talk['id']}/")
    invitations.invite(member)
    addresses.add(member, private)
    run = imports.begin(member, project)
    imports.receive(member, run, private, [f"Ada: {private}".encode()])
    document = library.add(member, projects.get(member), f"{private}.md", f"# {private}\n\n{private}".encode())
    file = attachments.File(private, [Section(private)], private.encode())
    attachment = attachments.add(member, conversations.get(member, talk["id"]), file)
    [item] = lists.add(member, admin.space, private, private)
    with admin.scope():
        things = {
            "address_id": addresses.of(member).get().id,
            "attachment_id": attachment.pk,
            "project_id": project.id,
            "conversation_id": talk["id"],
            "message_id": talk["message_ids"][0],
            "record_id": fact,
            "memory_id": fact,
            "subject_id": fact,
            "item_id": item.id,
            "member_id": member.id,
            "owner_id": member.id,
            "token_id": member.tokens.last().id,
            "sign_in_id": SignIn.objects.get(member=member).id,
            "import_id": run.id,
            "document_id": document.pk,
            "invitation_id": invitations.waiting(member.workspace_id).get().id,
            "hold_id": holds.place(member, project, known).id,
            "request_id": filing.file(member, "access", member, known).id,
        }
    things["persona_id"] = admin.call("POST", "/personas", sheet)["id"]
    settle()
    return things
