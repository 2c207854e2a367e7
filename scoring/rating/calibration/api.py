"""The API for calibrations, and for a rater's practice."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.models import Calibration
from scoring.rating.assignment import raters_named
from scoring.rating.calibration import calibrations, practice
from scoring.rating.calibration.practice import (
    CalibrationReport,
    Feedback,
    Practice,
    report_of,
    reports_of,
)
from scoring.rating.desk import Judgements
from tomlab.core.schemas import Body, Remark
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView
from tomlab.web.api import respond


class NewPracticeCard(Body):
    story_id: str
    question_id: str
    language: str | None = Field(default=None, description="Default: the test's first.")
    text: str
    reference: dict[str, int] = Field(description="A value for each criterion, by its name.")
    explanation: Remark = ""
    card: str | None = Field(
        default=None,
        description="Answers with one label make a story card, if the scheme has those.",
    )


class NewCalibration(Body):
    test: int = Field(ge=0, lt=2**31)
    cards: list[NewPracticeCard] = Field(default=[], max_length=20 * calibrations.MOST_CARDS)
    examples: bool = Field(default=False, description="Add the manual's examples.")
    decided: bool = Field(default=False, description="Add the answers that were decided.")


class Calibrations(Body):
    results: list[CalibrationReport]


class Opening(Body):
    raters: list[str] = Field(description="Usernames.")
    pass_mark: int | None = Field(default=None, description="In percent of the answers.")


class Practices(Body):
    results: list[Practice]


class PracticeSubmission(Body):
    card: UUID
    ratings: Judgements


class StudyCalibrations(StudyApiView):
    @extend_schema(tags=["calibration"], responses=Calibrations)
    def get(self, request: Request, **route: Any) -> Response:
        """Each calibration with its cards, and how its raters did."""
        found = Calibration.objects.filter(test__study=self.study).select_related("test")
        return respond(Calibrations(results=reports_of(list(found))))

    @extend_schema(tags=["calibration"], request=NewCalibration, responses=CalibrationReport)
    @transaction.atomic
    def post(self, request: Request, **route: Any) -> Response:
        """Add cards to a test's draft calibration, which is made unless it is there."""
        sent = self.body(NewCalibration)
        test = get_object_or_404(self.study.tests, pk=sent.test)
        draft = calibrations.start_calibration(test, by=self.actor)
        wordings = {
            (w.question.story.code, w.question.code, w.story_text.language): w
            for w in test.current_wordings()
        }
        usual = next(iter(test.languages()), "")
        cards = defaultdict(list)
        for place, card in enumerate(sent.cards):
            wording = wordings.get((card.story_id, card.question_id, card.language or usual))
            if wording is None:
                raise InputError(f"cards.{place}: the test has no such question in this language.")
            fields = card.model_dump(include={"text", "reference", "explanation"})
            cards[card.card or place].append(
                calibrations.practice_answer(wording=wording, **fields)
            )
        calibrations.add_cards(draft, list(cards.values()))
        if sent.examples:
            calibrations.add_examples(draft)
        if sent.decided:
            calibrations.add_decided(draft)
        return respond(report_of(draft))


class CalibrationOpening(StudyApiView):
    @extend_schema(tags=["calibration"], request=Opening, responses=CalibrationReport)
    def post(self, request: Request, calibration: int, **route: Any) -> Response:
        """Open a calibration to raters, or add raters to one that is open."""
        found = get_object_or_404(Calibration, test__study=self.study, pk=calibration)
        sent = self.body(Opening)
        raters = raters_named(self.study, sent.raters)
        calibrations.open_calibration(found, raters=raters, pass_mark=sent.pass_mark, by=self.actor)
        return respond(report_of(found))

    @extend_schema(tags=["calibration"], responses={200: CalibrationReport})
    def delete(self, request: Request, calibration: int, **route: Any) -> Response:
        """Close it. Raters who have not passed get their real cards too."""
        found = get_object_or_404(Calibration, test__study=self.study, pk=calibration)
        calibrations.close_calibration(found, by=self.actor)
        return respond(report_of(found))


class OwnPractices(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=Practices)
    def get(self, request: Request, **route: Any) -> Response:
        """Where you stand in each open calibration, with your next practice card."""
        return respond(Practices(results=practice.practices_of(self.membership)))


class PracticeRatings(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], request=PracticeSubmission, responses=Feedback)
    def post(self, request: Request, calibration: int, **route: Any) -> Response:
        """Rate a practice card, and get its reference and explanation."""
        sent = self.body(PracticeSubmission)
        trainee = practice.find_trainee(self.membership, calibration)
        return respond(practice.rate(self.membership, trainee, sent.card, sent.ratings))


class PracticeAttempts(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], request=None, responses={204: None})
    def post(self, request: Request, calibration: int, **route: Any) -> Response:
        """Start again after missing the pass mark."""
        practice.try_again(self.membership, practice.find_trainee(self.membership, calibration))
        return Response(status=204)
