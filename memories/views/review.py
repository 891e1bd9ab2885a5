from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, done, member_page
from memories import actions
from memories.actions import review
from memories.ledger import story
from memories.models import Record
from memories.views.forms import current_page

PAGE = 10
QUOTES = 2


@dataclass(frozen=True)
class Side:
    record: Record
    quotes: list[story.Quote]


@member_page
def queue(request: MemberRequest) -> HttpResponse:
    return render(request, "memories/review.html", _context(request))


@require_POST
@member_page
def decide(request: MemberRequest, record_id: UUID) -> HttpResponse:
    review.decide(request.user, actions.get(request.user, record_id), request.POST.get("choice", ""))
    if current_page(request)[0] in ("conversation", "home"):
        return done(request)
    return render(request, "memories/_queue.html", _context(request))


@require_POST
@member_page
def undo(request: MemberRequest, record_id: UUID) -> HttpResponse:
    review.undo(request.user, actions.get(request.user, record_id))
    return done(request)


@require_POST
@member_page
def reinstate(request: MemberRequest, record_id: UUID) -> HttpResponse:
    review.reinstate(request.user, actions.get(request.user, record_id))
    return done(request)


@member_page
def drop_guesses(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "memories/_drop_guesses.html", {"guesses": review.guesses().count()})
    review.drop_all(request.user, review.guesses())
    return done(request)


def _context(request: MemberRequest) -> dict[str, object]:
    page = Paginator(review.waiting(), PAGE).get_page(request.GET.get("page"))
    return {
        "tab": "review",
        "page": page,
        "cases": [(_side(record), _side(review.rival(record))) for record in page],
        "to_review": page.paginator.count,
        "guesses": review.guesses().count(),
    }


def _side(record: Record | None) -> Side | None:
    return Side(record, story.quotes_of(record, QUOTES)) if record else None
