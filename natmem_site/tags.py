"""Tags that every template has."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from accounts import projects
from accounts.failures import worded
from accounts.pages import current_project
from accounts.scope import member_scope
from chat import listing
from memories.index import models
from personas import roster
from personas.models import Persona

SIDEBAR_CONVERSATIONS = 40

register = template.Library()
register.filter(worded)


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("vendor/lucide.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"></use></svg>', sprite, name)


@register.inclusion_tag("sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request: Any = context.request
    project = current_project(request)
    with member_scope(request.user):
        return {
            "request": request,
            "projects": projects.of(request.user),
            "project": project,
            "conversations": list(listing.in_project(request.user, project)[:SIDEBAR_CONVERSATIONS]),
            "section": request.path.split("/")[1],
        }


@register.simple_tag
def model_servers() -> list[str]:
    return models().servers()


@register.simple_tag(takes_context=True)
def personas_among(context: template.RequestContext, ids: Collection[UUID]) -> list[Persona]:
    request: Any = context.request
    return [each for each in roster.of(request.user) if each.id in ids] if ids else []
