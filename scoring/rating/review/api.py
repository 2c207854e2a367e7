"""The API for a rater's look back."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.rating.review.manual_changes import Amendment, ChangesRead, amendments, mark_read
from scoring.rating.review.ratings import Overruling, overrulings
from tomlab.core.schemas import Body
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.web.api import respond


class Amendments(Body):
    results: list[Amendment]


@extend_schema(tags=["desk"])
class Overruled(StudyListView):
    """The decisions that went against your rating. 409 while cards wait for you."""

    role = "rater"
    item = Overruling

    def get_queryset(self) -> Any:
        return overrulings(self.membership)


class ManualChanges(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=Amendments)
    def get(self, request: Request, **route: Any) -> Response:
        """What has changed in the manual since you first got cards, newest first."""
        return respond(Amendments(results=amendments(self.membership)))

    @extend_schema(tags=["desk"], request=ChangesRead, responses=Amendments)
    def post(self, request: Request, **route: Any) -> Response:
        """Say that you have read the changes up to a time."""
        mark_read(self.membership, self.body(ChangesRead).up_to)
        return self.get(request)
