"""What a request covers. Of a memory that the admin has not opened, it gives only the person's own counts."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from accounts import audit
from accounts.models import Member, Project
from privacy import openings, workspace
from privacy.models import PrivacyRequest
from privacy.requests import handover, mentions
from privacy.requests.own_rows import Belongings


@dataclass(frozen=True)
class Preview:
    belongings: Counter[str]
    mentions: list[mentions.Mention]
    mention_count: int
    offers: list[handover.Offer]
    offer_count: int
    unsearched: list[Member | Project]

    @property
    def unsearched_ids(self) -> list[UUID]:
        return [each.id for each in self.unsearched]


def of(admin: Member, request: PrivacyRequest) -> Preview:
    member = request.member
    leaver = member if request.kind == PrivacyRequest.Kind.ERASURE else None
    with openings.reviewing(admin):
        with audit.crossing(workspace.space_ids() if member else (), "count", admin):
            belongings = Belongings(member).tally()
        return Preview(
            belongings,
            mentions.listed(request),
            mentions.count(request),
            handover.listed(leaver) if leaver else [],
            len(handover.ids(leaver)) if leaver else 0,
            # The person's own memory is covered whole, and need not be read.
            [each for each in openings.closed(admin) if each != member],
        )
