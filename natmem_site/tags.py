"""Tags that every template has."""

from collections.abc import Collection
from typing import Any
from uuid import UUID, uuid4

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from accounts.failures import worded
from agenda import wording
from chat.views import sidebar as sidebar_view
from memories import language
from memories.index import models
from memories.models import Record
from personas import roster
from personas.models import Persona

register = template.Library()
register.filter(worded)


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("vendor/lucide.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"></use></svg>', sprite, name)


@register.filter
def when(fact: Record) -> str:
    return wording.when(fact, timezone.get_current_timezone())


@register.filter
def with_blanks(text: str) -> SafeString:
    """Says "forgotten" in place of each run of blanks. HTML that is safe already stays as it is."""
    # Without quotation marks, it cannot end an attribute that a run stands in.
    label = format_html("<span class=forgotten>{}</span>", _("forgotten"))
    return mark_safe(language.blanks.RUN.sub(lambda _run: label, conditional_escape(text)))


@register.inclusion_tag("sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request: Any = context.request
    return sidebar_view.context(request, request.path)


@register.simple_tag
def model_servers() -> list[str]:
    return models().servers()


@register.simple_tag(takes_context=True)
def personas_among(context: template.RequestContext, ids: Collection[UUID]) -> list[Persona]:
    request: Any = context.request
    return [each for each in roster.of(request.user) if each.id in ids] if ids else []


@register.simple_tag(takes_context=True)
def persona_name(context: template.RequestContext, persona_id: UUID) -> str:
    """Those of a whole list are looked up once."""
    request: Any = context.request
    if not hasattr(request, "persona_names"):
        request.persona_names = {each.id: each.name for each in roster.of(request.user)}
    return request.persona_names.get(persona_id) or _("A deleted persona")


@register.simple_tag
def once() -> SafeString:
    """For a form that makes something. `id_to_create` reads it."""
    return format_html('<input type="hidden" name="once" value="{}">', uuid4())
