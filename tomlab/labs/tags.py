"""Tags and filters that every template has."""

import uuid
from typing import Any

from django import template
from django.forms import BoundField
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils.html import format_html

from tomlab.core.text import counted, percent
from tomlab.labs.idempotency import FIELD
from tomlab.labs.navigation import all_sections

register = template.Library()


@register.simple_tag(takes_context=True)
def form_guard(context: template.RequestContext) -> str:
    """Put this in every POST form: the CSRF token, and a key that makes resending harmless."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="{}" value="{}">',
        get_token(context.request),
        FIELD,
        uuid.uuid4().hex,
    )


@register.inclusion_tag("parts/study_navigation.html", takes_context=True)
def study_navigation(context: template.RequestContext) -> dict[str, Any]:
    study, request = context["study"], context.request
    membership = getattr(request, "membership", None)
    links = []
    for section in all_sections() if membership and membership.is_lead else ():
        url = reverse(section.url_name, args=[study.slug])
        links.append({"section": section, "url": url, "here": request.path.startswith(url)})
    return {"study": study, "links": links, "at_home": request.path == study.url}


@register.inclusion_tag("forms/fold.html")
def fold(summary: str, *fields: BoundField | str, is_open: bool = False) -> dict[str, Any]:
    """Rare options, out of sight while all have their defaults. A form may lack some of them."""
    present = [field for field in fields if isinstance(field, BoundField)]
    is_open = is_open or any(field.errors or _is_set(field) for field in present)
    return {"summary": summary, "fields": present, "is_open": is_open}


def _is_set(bound: BoundField) -> bool:
    field = bound.field
    return field.has_changed(field.to_python(field.initial), bound.value())


register.filter(counted)
register.filter(percent)


@register.filter
def intcomma(value: object) -> object:
    """In place of Django's, which is too slow for tables with hundreds of counts."""
    return f"{value:,}" if isinstance(value, int | float) else value
