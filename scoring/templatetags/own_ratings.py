from typing import Any

from django import template

from scoring.blinding.locks import own_revisable

register = template.Library()


@register.inclusion_tag("blinding/own_ratings_notice.html", takes_context=True)
def own_ratings_notice(context: template.RequestContext) -> dict[str, Any]:
    """Tells a lead who rates why a page leaves cards out, and offers to lock their ratings."""
    request, study = context["request"], context["study"]
    revisable = own_revisable(study, request.user).count()
    return {"request": request, "study": study, "revisable": revisable}
