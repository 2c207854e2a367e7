from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.reviewing.manual_changes import Amendment, amendments, mark_read
from scoring.reviewing.overruled import Overruling, overrulings
from scoring.reviewing.pages import Reading
from tomlab.labs.access import StudyApiView
from tomlab.web.api import respond
from tomlab.web.bodies import Body, parse


class Overrulings(Body):
    results: list[Overruling]


class Amendments(Body):
    results: list[Amendment]


class Overruled(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=Overrulings)
    def get(self, request: Request, **route: Any) -> Response:
        """The decisions that went against your rating. 409 while cards wait for you."""
        found = Overrulings(results=overrulings(self.membership))
        return respond(found)


class ManualChanges(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=Amendments)
    def get(self, request: Request, **route: Any) -> Response:
        """What has changed in the manual since you first got cards, newest first."""
        return respond(Amendments(results=amendments(self.membership)))

    @extend_schema(tags=["desk"], request=Reading, responses=Amendments)
    def post(self, request: Request, **route: Any) -> Response:
        """Say that you have read the changes up to a time."""
        mark_read(self.membership, parse(Reading, request.data).up_to)
        return self.get(request)
