"""The lead's API for key matching and the list of uncertainty markers."""

from collections.abc import Sequence
from typing import Any, cast
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Test
from scoring.blinding.leads import require_unblinded
from scoring.machine_help.audits import MatchingTrial, audits_of, trials_of
from scoring.machine_help.listings import Listing
from scoring.rating import markers, progress
from scoring.scores.key_matching import Mode, matching_of, set_matching
from tomlab.core.schemas import Body, Text, taken_from
from tomlab.errors import ConflictError
from tomlab.labs.access import StudyApiView
from tomlab.stats.agreement import Kappa
from tomlab.web.api import respond

PAGING = [OpenApiParameter("page", int), OpenApiParameter("page_size", int)]
_TAGS = ["machine help"]
_LISTED = "Without those on cards whose rating you can still change."


class MatchingSettings(Body):
    mode: Mode
    audit_share: float | None = Field(
        default=None, description="0 to 1. Left out, it stays as it is: at first 0.1."
    )


class MatchingOutlook(Body):
    next_round: list[progress.Load]
    against_scores: list[MatchingTrial]


class _CardAnswer(Body):
    card: UUID
    story_id: str = taken_from("wording.question.story.code")
    question_id: str = taken_from("wording.question.code")
    language: str = taken_from("wording.story_text.language")
    text: str = Field(description="As the raters saw it.")


class AuditMismatch(_CardAnswer):
    key: str = Field(description="As it was when the answer was drawn.")
    matched: int
    rated: int


class AuditResult(Body):
    mode: str
    checked: int
    agreed: int
    waiting: int
    low: float | None = taken_from(
        "share.low", default=None, description="Of Wilson's 95% interval for the share."
    )
    high: float | None = taken_from("share.high", default=None)
    mismatches: list[AuditMismatch] = Field(description=_LISTED)


class AuditResults(Body):
    results: list[AuditResult]


class MarkerSettings(Body):
    is_on: bool
    highlights: bool = Field(default=False, description="At the desk. It steers both raters alike.")
    words: dict[str, list[Text]] = Field(
        default={},
        description="By language; those left out stay as they are. A final * takes any ending.",
    )


class DifferingCard(_CardAnswer):
    words: list[str]


class MarkerAgreement(Body):
    matrix: list[list[int]] = Field(
        description="Absent, then present: the list in rows, the raters in columns."
    )
    kappa: Kappa
    list_only: list[DifferingCard] = Field(description=_LISTED)
    raters_only: list[DifferingCard] = Field(description=_LISTED)


class ListingPage(Body):
    count: int
    next: str | None
    previous: str | None
    withheld: int = Field(description="Left out: to be decided, or you can revise your rating.")


class OfTestView(StudyApiView):
    def test(self) -> Test:
        return get_object_or_404(self.study.tests, pk=self.kwargs["test"])

    def listed(self, found: Listing[Any]) -> Response:
        """A `ListingPage`."""
        if found.has_cards_left:
            raise ConflictError("You can see this once no card of the test is waiting for you.")
        page: Sequence[Body] = self.paginate_queryset(cast(Any, found.rows)) or []
        reply = self.get_paginated_response([row.model_dump(mode="json") for row in page])
        reply.data["withheld"] = found.withheld
        return reply


@extend_schema(tags=_TAGS, request=MatchingSettings, responses=MatchingSettings)
class KeyMatching(OfTestView):
    def get(self, request: Request, **route: Any) -> Response:
        """How this test's answers are matched to its keys."""
        return respond(MatchingSettings.model_validate(matching_of(self.test())))

    def put(self, request: Request, **route: Any) -> Response:
        """Turn key matching on or off. The scores follow at once."""
        matching = set_matching(
            test=self.test(), **dict(self.body(MatchingSettings)), by=self.actor
        )
        return respond(MatchingSettings.model_validate(matching))


class MatchingPreview(OfTestView):
    @extend_schema(tags=_TAGS, responses=MatchingOutlook)
    def get(self, request: Request, **route: Any) -> Response:
        """What each mode would leave to raters, and how it fares against the scores there are."""
        test = self.test()
        trials = trials_of(test, reader=self.actor.user)
        return respond(MatchingOutlook(next_round=progress.loads_of(test), against_scores=trials))


class MatchingAudits(OfTestView):
    @extend_schema(tags=_TAGS, responses=AuditResults)
    def get(self, request: Request, **route: Any) -> Response:
        """How often raters agreed with the matcher, for each mode used. 403 while you are blind."""
        test = self.test()
        require_unblinded(test, by=self.actor)
        return respond(AuditResults.model_validate({"results": audits_of(test, self.actor.user)}))


@extend_schema(tags=_TAGS, request=MarkerSettings, responses=MarkerSettings)
class MarkerWords(StudyApiView):
    def get(self, request: Request, **route: Any) -> Response:
        """The study's list of uncertainty markers."""
        return respond(MarkerSettings.model_validate(markers.marker_list(self.study)))

    def put(self, request: Request, **route: Any) -> Response:
        """Turn the list on or off, or change its words."""
        sent = self.body(MarkerSettings)
        listed = markers.set_markers(study=self.study, **dict(sent), by=self.actor)
        return respond(MarkerSettings.model_validate(listed))


class MarkerDifferences(OfTestView):
    @extend_schema(tags=_TAGS, responses=MarkerAgreement)
    def get(self, request: Request, **route: Any) -> Response:
        """Where the word list and the raters differ. 403 while you are blind."""
        test = self.test()
        require_unblinded(test, by=self.actor)
        if not markers.marker_list(self.study).is_on:
            raise ConflictError("The list of uncertainty markers is off. Turn it on first.")
        return respond(MarkerAgreement.model_validate(markers.compare_markers(test)))
