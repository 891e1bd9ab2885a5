"""Fills an empty installation with household.yaml, through the same actions that members use."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml
from django.db import transaction
from django.utils import timezone

from accounts import members, preferences, projects, spaces
from accounts.models import Member
from accounts.scope import member_scope
from chat import conversations, messages, titles
from chat.models import Conversation
from imports import actions as imports
from memories import actions, documents, index, ledger
from memories.models import Edge, Record, Source
from memories.recall import Question, recall
from personas import editing
from personas.models import Persona
from personas.sheet import Sheet
from privacy.requests import filing


@transaction.atomic
def fill(password: str) -> list[Member]:
    script = yaml.safe_load(Path(__file__).with_name("household.yaml").read_text(encoding="utf-8"))
    cast = {each["name"]: _add_member(each, password) for each in script["members"]}
    admin, partner = cast.values()
    for name, names in script["projects"].items():
        project = projects.create(admin, name)
        for member in names[1:]:
            projects.join(project, cast[member], admin)
    editing.save(admin, Sheet.read(script["persona"]).onto(Persona()), shared=True)
    for scene in script["conversations"]:
        _play(scene, cast)
    for fact in script["facts"]:
        days = fact.pop("due_in_days", None)
        due_at = timezone.now() + timedelta(days=days) if days else None
        actions.add(admin, spaces.own_space(admin, projects.get(admin)), due_at=due_at, **fact)
    document = script["document"]
    project = projects.named(admin, document.get("project"))
    documents.library.add(admin, project, document["name"], document["text"].encode(), shared=True)
    _begin_import(admin, script["transcript"])
    filing.file(partner, "access", partner)
    return list(cast.values())


def _add_member(entry: dict[str, Any], password: str) -> Member:
    member = members.add_to_named_workspace(None, entry["name"], password, is_admin=entry.get("admin", False))
    preferences.set_locale(member, entry.get("language", ""), entry["time_zone"])
    return member


def _play(scene: dict[str, Any], cast: dict[str, Member]) -> None:
    speaker = starter = cast[scene["talk"][0][0]]
    kind = Conversation.Kind.GROUP if scene.get("group") else Conversation.Kind.PRIVATE
    conversation = conversations.start(starter, projects.named(starter, scene.get("project")), kind)
    titles.rename(starter, conversation, scene["title"])
    began = timezone.now() - timedelta(days=scene["days_ago"], minutes=30)
    said: list[Source] = []
    for minute, (name, text) in enumerate(scene["talk"]):
        speaker = cast.get(name, speaker)
        shown = [] if name else _evidence(speaker, conversation, said)
        line = messages.Said("user" if name else "assistant", text.strip(), time=began + timedelta(minutes=minute))
        said += [message.source for message in messages.add_finished(speaker, conversation, [line])]
        _link(Edge.Kind.SHOWN, said[-1], shown)
    with member_scope(starter):
        # The demo must not spend its first hour forming, on a model that may be the starter.
        conversations.sources_of(conversation).filter(forming=Source.Forming.WAITING).update(
            forming=Source.Forming.DONE, read_by=Source.Reader.MODEL
        )
        if "episode" in scene:
            _add_episode(conversation, said, *scene["episode"])
        if "share_list" in scene:
            [chosen] = ledger.lists.named(scene["share_list"], [conversation.space_id])
            actions.lists.share(starter, chosen, projects.everyone(starter.workspace_id))
        if "share" in scene:
            fact = Record.objects.filter(kind=Record.Kind.FACT, text__contains=scene["share"]).earliest("said_at")
            actions.share(starter, actions.get(starter, fact.id), projects.everyone(starter.workspace_id))


def _evidence(member: Member, conversation: Conversation, said: list[Source]) -> list[Any]:
    reach, in_prompt = spaces.reach(member, conversation.space), frozenset(source.id for source in said)
    found = recall(Question(said[-1].text, member, reach, said[-1].said_at, limit=2, in_prompt=in_prompt))
    return [item.record_id for item in found.items]


def _add_episode(conversation: Conversation, said: list[Source], cue: str, text: str) -> None:
    episode = Record.objects.create(
        space=conversation.space,
        kind=Record.Kind.EPISODE,
        origin=Record.Origin.MODEL,
        cue=cue,
        text=text,
        holds_from=said[0].said_at,
        said_at=said[-1].said_at,
        author=said[0].author,
        conversation_id=conversation.id,
    )
    _link(Edge.Kind.MADE_FROM, episode, [source.id for source in said])
    index.add_records(conversation.space, [episode], episode.author_id)


def _link(kind: str, child: Source | Record, parent_ids: list[Any]) -> None:
    Edge.objects.bulk_create(
        Edge(kind=kind, child_id=child.id, child_space_id=child.space_id, parent_id=each) for each in parent_ids
    )


def _begin_import(member: Member, transcript: str) -> None:
    """Left at its preview, for the visitor to start."""
    run = imports.begin(member, projects.get(member))
    imports.receive(member, run, "old-chat.txt", [transcript.encode()])
    imports.read(member, run)
