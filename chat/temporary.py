"""A temporary conversation is deleted soon after its last tab closes, even if natmem was stopped meanwhile."""

from datetime import timedelta

from accounts.scope import space_scope
from chat import conversations, drafts
from chat.models import Conversation
from jobs import queue
from jobs.kinds import job
from jobs.models import Job, Lane

# Long enough for a reload, or a look at another app on a phone.
GRACE = timedelta(minutes=5)
RENEW_SECONDS = 60


def keep_open(conversation: Conversation) -> None:
    if conversation.kind == Conversation.Kind.TEMPORARY:
        queue.enqueue(close, conversation.space, conversation.id, None, after=GRACE)


@job("chat.close_temporary", Lane.UPKEEP)
def close(job: Job) -> None:
    assert job.target_id
    with space_scope(job.load_space()):
        if conversation := Conversation.objects.filter(id=job.target_id).select_related("space").first():
            # A program has no tab, and a slow model's reply can outlast the grace.
            if drafts.in_conversation(conversation.id):
                keep_open(conversation)
            else:
                conversations.delete(None, conversation)
