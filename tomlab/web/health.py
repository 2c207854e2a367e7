from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from tomlab.health import check_health


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """For monitors, which do not sign in. The reasons are in the log, not here."""
    found = check_health()
    is_well = all(found.values())
    return JsonResponse({"healthy": is_well, **found}, status=200 if is_well else 503)
