from datetime import timedelta
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from accounts.models import Member
from accounts.pages import MemberRequest, member_page
from memories import actions as memory_actions
from memories import ledger
from memories.ledger import story
from memories.models import Record

MOST_LISTED = 20


@member_page
def show(request: MemberRequest, record_id: UUID) -> HttpResponse:
    record = memory_actions.get(request.user, record_id)
    versions = list(story.versions_of(record))
    editors = Member.objects.in_bulk({each.editor_id for each in versions} - {None})
    is_copy, original = story.original_of(record)
    replies = story.replies_that_used(record)
    context = {
        "record": record,
        "persona_ids": {record.space.persona_id} - {None},
        # A period ends at the start of the day after its last.
        "last_day": record.holds_until and record.holds_until - timedelta(seconds=1),
        "quotes": story.quotes_of(record, MOST_LISTED),
        "more_quotes": max(story.sources_of(record).count() - MOST_LISTED, 0),
        "versions": [(each, editors.get(each.editor_id)) for each in versions],
        "editor": editors.get(record.editor_id),
        "current": next((each for each in versions if each.status == Record.Status.ACTIVE), None),
        "is_copy": is_copy,
        "original": original,
        "copies": ledger.shared_versions(record).filter(status=Record.Status.ACTIVE),
        "replies": replies[:MOST_LISTED],
        "more_replies": max(replies.count() - MOST_LISTED, 0),
    }
    return render(request, "memories/record.html", context)


@member_page
def actions(request: MemberRequest, record_id: UUID) -> HttpResponse:
    """A row's menu, fetched as it opens: fifty of them would be most of the work of a list."""
    return render(
        request, "memories/_actions.html", {"record": memory_actions.get(request.user, record_id), "look": "item"}
    )
