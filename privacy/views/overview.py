from datetime import date

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.pages import MemberRequest, back
from privacy import overview
from privacy.models import Hold, PrivacyRequest, Scrub
from privacy.pages import admin_page

CHART_HEIGHT = 80
BAR_PITCH = 10


@admin_page
def show(request: MemberRequest) -> HttpResponse:
    figures = overview.of(request.user)
    days, waiting = figures.days, list(PrivacyRequest.objects.filter(closed_at=None).order_by("created_at"))
    context = {
        "days": days,
        "charts": [
            _chart(_("Memories"), _("Facts, episodes, and pieces of talk and documents"), days, figures.memories),
            _chart(_("Awaiting review"), _("Memories that their members have yet to decide on"), days, figures.backlog),
            _chart(_("Failed tasks"), _("Background work that did not succeed"), days, figures.failed_jobs),
            _chart(
                _("Seconds to the first word"), _("The median over all replies"), days, figures.first_word_seconds, 1
            ),
        ],
        "waiting": waiting,
        "holds": Hold.objects.count(),
        "failures": overview.failures(request.user).values("kind", "error").annotate(count=Count("id")),
        "scrub": Scrub.objects.order_by("created_at").last(),
    }
    return render(request, "privacy/overview.html", context)


def _chart(title: str, about: str, days: list[date], series: overview.Series, decimals: int = 0) -> dict[str, object]:
    def written(value: float) -> str:
        return number_format(round(value, decimals), decimals, force_grouping=True)

    peak, bars = max(series.by_day), []
    for number, (day, value) in enumerate(zip(days, series.by_day, strict=True)):
        height = max(2, round(CHART_HEIGHT * value / peak)) if value else 0
        bars.append(
            {"x": number * BAR_PITCH, "y": CHART_HEIGHT - height, "height": height, "day": day, "value": written(value)}
        )
    now = "–" if series.now is None else written(series.now)
    return {"title": title, "about": about, "now": now, "peak": written(peak), "bars": bars}


@require_POST
@admin_page
def retry(request: MemberRequest) -> HttpResponse:
    overview.retry_failures(request.user)
    return back(request)
