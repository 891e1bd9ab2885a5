"""The audit log's actions in words. One that is not listed is shown under its topic."""

from django.utils.translation import gettext_lazy as _

TOPICS = {
    "member": _("Members"),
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
    "scrub": _("Scrubs"),
    "backup": _("Backups"),
    "audit": _("The audit log"),
}

ACTIONS = {
    "member.add": _("Added a member"),
    "member.role": _("Changed a role"),
    "member.password": _("Set a password"),
    "member.reset_link": _("Made a link to reset a password"),
    "member.deactivate": _("Deactivated a member"),
    "member.reactivate": _("Reactivated a member"),
    "invitation.create": _("Made an invitation"),
    "token.add": _("Made an API token"),
    "project.create": _("Created a project"),
    "project.join": _("Added a member to a project"),
    "project.leave": _("Removed a member from a project"),
    "project.delete": _("Deleted a project"),
    "conversation.start": _("Started a conversation"),
    "conversation.delete": _("Deleted a conversation"),
    "message.post": _("Sent a message"),
    "messages.add": _("Stored finished talk"),
    "reply.write": _("Got a reply"),
    "memory.add": _("Added a memory"),
    "memory.correct": _("Corrected a memory"),
    "memory.share": _("Shared a memory"),
    "memory.forget": _("Deleted from memory"),
    "memory.open": _("Opened a memory with a reason"),
    "cross.review": _("Read an opened memory"),
    "cross.count": _("Counted records, without reading them"),
    "request.file": _("Filed a privacy request"),
    "request.copy": _("Downloaded a person's data"),
    "request.restrict": _("Restricted a person's data"),
    "request.erase": _("Started an erasure"),
    "request.erased": _("Finished an erasure"),
    "request.declined": _("Declined a privacy request"),
    "retention.set": _("Set a retention policy"),
    "retention.run": _("Enforced retention"),
    "hold.place": _("Placed a legal hold"),
    "hold.release": _("Released a legal hold"),
    "scrub": _("Scrubbed the disk"),
}


def describe(action: str) -> str:
    return str(ACTIONS.get(action) or next((label for topic, label in TOPICS.items() if action.startswith(topic)), ""))
