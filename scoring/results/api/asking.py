"""What the API's results views share."""

from dataclasses import replace

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from scoring.results.addressing import scope_of
from scoring.results.editions import Scope
from tomlab.errors import InputError
from tomlab.labs.models import Study

TEST = OpenApiParameter("test", int, description="A test's id. Default: all tests.")
FROZEN = OpenApiParameter("frozen", int, description="A snapshot's id. Default: today's results.")
SPLIT = [
    OpenApiParameter("scale", str, default="total"),
    OpenApiParameter(
        "by", str, many=True, description="Default: the source, and what sets its runs apart."
    ),
    FROZEN,
]


def asked_scope(request: Request, study: Study) -> Scope:
    scope = scope_of(request, study)
    if (wanted := request.GET.get("test")) is None:
        return scope
    tests = {str(test.pk): test for test in scope.tests()}
    if wanted not in tests:
        raise InputError(f"test: give the id of one of these results' tests: {', '.join(tests)}.")
    return replace(scope, test=tests[wanted])
