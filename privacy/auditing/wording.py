"""The audit log's actions in words. Each that the code can log has a sentence, which a test checks."""

from django.utils.translation import gettext_lazy as _

from accounts.models import AuditEntry

TOPICS = {
    "workspace": _("The workspace"),
    "member": _("Members"),
    "sign_in": _("Sign-ins"),
    "second_factor": _("Second factors"),
    "invitation": _("Invitations"),
    "token": _("API tokens"),
    "project": _("Projects"),
    "conversation": _("Conversations"),
    "message": _("Messages"),
    "reply": _("Replies"),
    "memory": _("Memory"),
    "persona": _("Personas"),
    "document": _("Documents"),
    "import": _("Imports"),
    "cross": _("Work across members' spaces"),
    "request": _("Privacy requests"),
    "retention": _("Retention"),
    "hold": _("Legal holds"),
    "models": _("Models"),
    "jobs": _("Failed tasks"),
    "scrub": _("Scrubs"),
    "backup": _("Backups"),
    "audit": _("The audit log"),
}

SENTENCES = {
    "workspace.create": _("%(actor)s created the workspace."),
    "member.add": _("%(actor)s added %(target)s to the workspace."),
    "member.password": _("%(actor)s set the password of %(target)s."),
    "member.reset_link": _("%(actor)s made a link to reset the password of %(target)s."),
    "member.deactivate": _("%(actor)s deactivated %(target)s."),
    "member.reactivate": _("%(actor)s reactivated %(target)s."),
    "member.locale": _("%(actor)s changed their language or time zone."),
    "member.instructions": _("%(actor)s changed their settings for replies."),
    "member.learning": _("%(actor)s changed their settings for learning."),
    "member.export": _("%(actor)s exported the data of %(target)s."),
    "sign_in.begin": _("%(actor)s signed in."),
    "sign_in.leave": _("%(actor)s signed out."),
    "sign_in.end": _("%(actor)s signed out other devices."),
    "second_factor.add": _("%(actor)s set up a second factor."),
    "second_factor.codes": _("%(actor)s made new recovery codes."),
    "second_factor.recover": _("%(actor)s used a recovery code."),
    "second_factor.remove": _("%(actor)s removed the second factor of %(target)s."),
    "second_factor.require": _("%(actor)s changed who must have a second factor."),
    "invitation.create": _("%(actor)s made an invitation."),
    "invitation.revoke": _("%(actor)s revoked a link."),
    "token.add": _("%(actor)s made an API token."),
    "token.revoke": _("%(actor)s revoked an API token."),
    "project.create": _("%(actor)s created the project %(target)s."),
    "project.rename": _("%(actor)s renamed a project to %(target)s."),
    "project.join": _("%(actor)s added %(member)s to %(target)s."),
    "project.leave": _("%(actor)s removed %(member)s from %(target)s."),
    "project.reads_personal": _(
        "%(actor)s changed whether their conversations in %(target)s use their personal memory."
    ),
    "project.delete": _("%(actor)s deleted a project."),
    "project.dismiss_notice": _("%(actor)s dismissed the notice of a deleted project."),
    "conversation.start": _("%(actor)s started a conversation."),
    "conversation.rename": _("%(actor)s renamed a conversation."),
    "conversation.always_answers": _("%(actor)s changed when the assistant answers in a group."),
    "conversation.move": _("%(actor)s moved a conversation to %(project)s."),
    "conversation.delete": _("%(actor)s deleted a conversation."),
    "message.attach": _("%(actor)s attached a file."),
    "message.post": _("%(actor)s sent a message."),
    "messages.add": _("%(actor)s stored finished talk."),
    "reply.write": _("%(actor)s got a reply."),
    "memory.add": _("%(actor)s added a memory."),
    "memory.correct": _("%(actor)s corrected a memory."),
    "memory.restore": _("%(actor)s made a memory current again."),
    "memory.retract": _("%(actor)s marked a memory as never true."),
    "memory.share": _("%(actor)s shared a memory with %(project)s."),
    "memory.expiry": _("%(actor)s changed when a memory expires."),
    "memory.expire": _("%(actor)s retired memories that had run out."),
    "memory.promise_open": _("%(actor)s marked a promise as still to do."),
    "memory.promise_kept": _("%(actor)s marked a promise as kept."),
    "memory.promise_dropped": _("%(actor)s marked a promise as dropped."),
    "memory.review_keep": _("%(actor)s kept a memory that awaited review."),
    "memory.review_replace": _("%(actor)s let a memory that awaited review replace another."),
    "memory.review_drop": _("%(actor)s rejected a memory that awaited review."),
    "memory.forget": _("%(actor)s deleted from memory."),
    "memory.form": _("%(actor)s learnt from a conversation."),
    "memory.rebuild": _("%(actor)s began to form a memory anew."),
    "memory.upkeep": _("%(actor)s tidied a memory."),
    "memory.open": _("%(actor)s opened the memory of %(target)s, with a reason."),
    "memory.close": _("%(actor)s closed the memory of %(target)s."),
    "persona.save": _("%(actor)s saved a persona."),
    "persona.import": _("%(actor)s imported a persona."),
    "persona.delete": _("%(actor)s deleted a persona."),
    "document.add": _("%(actor)s added a document."),
    "document.delete": _("%(actor)s deleted a document."),
    "import.begin": _("%(actor)s began to upload an import."),
    "import.start": _("%(actor)s started an import."),
    "import.pause": _("%(actor)s paused an import."),
    "import.resume": _("%(actor)s resumed an import."),
    "import.cancel": _("%(actor)s cancelled an import."),
    "import.finish": _("%(actor)s finished an import."),
    "import.undo": _("%(actor)s undid an import."),
    "import.remove": _("%(actor)s deleted the report of an import."),
    "cross.review": _("%(actor)s read an opened memory."),
    "cross.count": _("%(actor)s counted records, without reading them."),
    "cross.preview": _("%(actor)s counted what a deletion would take elsewhere."),
    "cross.forget": _("%(actor)s carried a deletion into other memories."),
    "cross.share": _("%(actor)s reached a shared copy of a memory."),
    "cross.move": _("%(actor)s moved private things out of a deleted project."),
    "cross.access": _("%(actor)s gathered a person's data for a copy."),
    "cross.restriction": _("%(actor)s went through the memories for a restriction."),
    "cross.erasure": _("%(actor)s went through the memories for an erasure."),
    "cross.retention": _("%(actor)s went through the memories for what retention removes."),
    "request.file": _("%(actor)s filed a privacy request."),
    "request.names": _("%(actor)s changed the names that a request searches for."),
    "request.copy": _("%(actor)s downloaded a person's data."),
    "request.restrict": _("%(actor)s restricted a person's data."),
    "request.lift": _("%(actor)s lifted a restriction."),
    "request.hand_over": _("%(actor)s handed shared things over to %(target)s."),
    "request.erase": _("%(actor)s started an erasure."),
    "request.resume": _("%(actor)s resumed an erasure."),
    "request.erased": _("%(actor)s finished an erasure."),
    "request.done": _("%(actor)s marked a privacy request as done."),
    "request.declined": _("%(actor)s declined a privacy request."),
    "request.withdrawn": _("%(actor)s withdrew a privacy request."),
    "retention.set": _("%(actor)s set the retention policy of %(target)s."),
    "retention.ask": _("%(actor)s asked for retention to run now."),
    "retention.remove": _("%(actor)s removed what had outlived its period."),
    "retention.run": _("%(actor)s finished a run of retention."),
    "hold.place": _("%(actor)s placed a legal hold on %(target)s."),
    "hold.release": _("%(actor)s released a legal hold on %(target)s."),
    "models.connect": _("%(actor)s connected a model server."),
    "models.disconnect": _("%(actor)s disconnected the model server."),
    "models.try_again": _("%(actor)s had the chat model tested again."),
    "models.choose": _("%(actor)s changed the models."),
    "jobs.retry": _("%(actor)s tried failed tasks again."),
    "scrub": _("%(actor)s scrubbed the disk."),
    "backup.take": _("%(actor)s took a backup."),
    "backup.restore": _("%(actor)s restored a backup."),
    "audit.export": _("%(actor)s exported the audit log."),
    "audit.prune": _("%(actor)s pruned the oldest entries of the audit log."),
}

# By the detail that says which way it went: the sentence for false, and that for true.
SWITCHES = {
    "member.role": (
        "admin",
        _("%(actor)s made %(target)s an ordinary member."),
        _("%(actor)s made %(target)s an admin."),
    ),
    "conversation.pinned_by": ("on", _("%(actor)s unpinned a conversation."), _("%(actor)s pinned a conversation.")),
    "conversation.archived_by": (
        "on",
        _("%(actor)s took a conversation out of the archive."),
        _("%(actor)s archived a conversation."),
    ),
    "memory.pin": ("on", _("%(actor)s unpinned a memory."), _("%(actor)s pinned a memory.")),
}

# Where the member to whom it was done is the one who did it.
REFLEXIVE = {
    "member.password": _("%(actor)s set a new password."),
    "member.export": _("%(actor)s exported their data."),
    "second_factor.remove": _("%(actor)s removed their second factor."),
    "project.join": _("%(actor)s joined %(target)s."),
    "project.leave": _("%(actor)s left %(target)s."),
    "request.copy": _("%(actor)s downloaded their data."),
}

# A restored log may hold an action that this version no longer has.
UNKNOWN = _("%(actor)s did something that this version of natmem has no words for.")


def sentence(entry: AuditEntry) -> str:
    """With places for the names: actor, target, member and project."""
    if entry.action in REFLEXIVE and str(entry.actor_id) == entry.details.get("member", str(entry.target_id)):
        return str(REFLEXIVE[entry.action])
    if entry.action in SWITCHES:
        detail, off, on = SWITCHES[entry.action]
        return str(on if entry.details.get(detail) else off)
    return str(SENTENCES.get(entry.action, UNKNOWN))
