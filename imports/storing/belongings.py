"""Stores the rest of natmem's own export: documents, attachments, personas and settings."""

import base64
from typing import Any

from django.utils.translation import gettext as _

from accounts import audit, preferences, projects, spaces
from accounts.models import Member
from chat import attachments, conversations, instructions
from imports import fingerprints, items
from imports.models import Addition
from imports.storing.target import Plan, Target, forgotten
from imports.tally import Tally
from memories import documents, ledger
from memories.documents import Section
from personas import pictures
from personas.models import Persona

INSTRUCTIONS = ("call_me", "reply_language", "standing")
PREFERENCES = ("time_zone", "language", "theme", "ask_first", "learning_paused", "never_learn")


def _known(reason: str) -> items.LeftOut:
    return items.LeftOut(reason=reason, outcome="known", is_memory=True)


def plan_document(item: items.Document, target: Target) -> Plan | items.LeftOut:
    sections = [Section(each.text, each.heading, each.page) for each in item.sections]
    twins = documents.library.holding(sections).filter(
        space__member=target.member, space__project=target.project_of(item.place)
    )
    if target.exported_sources([item.id]) or twins.exists():
        return _known(_("The document is already here."))
    if target.deleted([item.id]):
        return forgotten(is_memory=True)

    def store() -> Addition:
        fields = {"said_at": item.time, "fingerprint": fingerprints.of_exported(target.member.id, item.id)}
        document = documents.library.store(
            target.member, target.space_of(item.place), item.name, sections, item.version, **fields
        )
        return Addition(source_ids=[document.pk])

    return Plan(Tally(documents=1), store)


def plan_attachment(item: items.Attachment, target: Target) -> Plan | items.LeftOut:
    if target.exported_sources([item.id]):
        return _known(_("The document is already here."))
    if target.deleted([item.id, item.message]):
        return forgotten(is_memory=True)

    def store() -> Addition:
        member, message = target.member, target.exported_sources([item.message]).get(item.message)
        if not (message and message.conversation_id and message.author_id == member.id):
            return Addition()
        sections = [Section(each.text, each.heading, each.page) for each in item.sections]
        file = attachments.File(item.name, sections, item.photo, item.blank_pages)
        fields = {"said_at": message.said_at, "fingerprint": fingerprints.of_exported(member.id, item.id)}
        conversation = conversations.get(member, message.conversation_id)
        return Addition(source_ids=[attachments.store(member, conversation, file, message.id, **fields).pk])

    return Plan(Tally(documents=1), store)


def plan_persona(item: items.Persona, target: Target) -> Plan | items.LeftOut:
    new_id = target.new_persona_id(item.id)
    if target.persona_of(item.id):
        return _known(_("The persona is already here."))
    if ledger.tombstones.among([ledger.tombstones.of_deleted(item.id), ledger.tombstones.of_deleted(new_id)]):
        return forgotten(is_memory=True)

    def store() -> Addition:
        space = spaces.own_space(target.member, projects.get(target.member))
        picture = pictures.avatar(base64.b64decode(item.picture)) if item.picture else b""
        item.sheet.onto(Persona(id=new_id, space=space, owner=target.member, picture=picture)).save(force_insert=True)
        audit.record("persona.import", target.member, new_id)
        return Addition(persona_id=new_id)

    return Plan(Tally(personas=1), store)


def settings_of(member: Member) -> dict[str, Any]:
    said = instructions.of(member)
    return {name: getattr(said, name) for name in INSTRUCTIONS} | {name: getattr(member, name) for name in PREFERENCES}


def plan_settings(item: items.Settings, target: Target) -> Plan | items.LeftOut:
    """Only what the member has not set here is taken over."""
    member, unset = target.member, items.Settings()
    now = settings_of(member)
    then = {name: getattr(item, name) if value == getattr(unset, name) else value for name, value in now.items()}
    if then == now:
        return _known(_("Your settings here stay as they are."))

    def store() -> Addition:
        instructions.save(member, *(then[name] for name in INSTRUCTIONS))
        preferences.set_locale(member, then["language"], then["time_zone"])
        preferences.set_theme(member, then["theme"])
        learning = {name: then[name] for name in ("ask_first", "learning_paused", "never_learn")}
        Member.objects.filter(id=member.id).update(**learning)
        return Addition()

    return Plan(Tally(settings=1), store)
