"""Kappa, its threshold and the check of the blinding in the API."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.agreement import drift
from scoring.agreement.blinding_check import agreement_by_source, guess_check
from scoring.agreement.breakdowns import (
    Habit,
    RaterPace,
    Slice,
    breakdowns,
    habits,
    paces,
    pairs_file,
)
from scoring.agreement.consistency import consistency_of
from scoring.agreement.kappa import (
    agreement_of,
    agreements_of,
    before_discussion,
    reratings,
)
from scoring.agreement.pairs import rater_names
from scoring.agreement.totals import icc_of_totals
from scoring.blinding.leads import show_results
from tomlab.core.schemas import Body, parse, taken_from
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.stats.agreement import Kappa
from tomlab.web.api import Whole, respond


class PairKappa(Body):
    raters: list[str]
    matrix: list[list[int]] = Field(
        description="The first rater's values in rows, the second's in columns."
    )
    kappa: Kappa = Field(description="Each distinct answer counts once.")
    kappa_by_response: Kappa = Field(description="Each response counts once.")
    weighted: dict[str, Kappa] = Field(description="For ordered scales.")


class CriterionKappa(PairKappa):
    criterion: str = taken_from("criterion.name")
    scale: list[int] = taken_from("criterion.values")
    controls: bool = Field(description="Of the control questions, reported apart.")
    pairs: list[PairKappa] = Field(description="Where more than one pair of raters is pooled.")
    gwet_ac1: Kappa
    pabak: Kappa
    fleiss_kappa: Kappa
    krippendorff_alpha: Kappa = Field(description="Ordinal for an ordered scale, else nominal.")


class KappasOfTest(Body):
    test: str
    criteria: list[CriterionKappa]


class PartKappa(Body):
    name: str = taken_from("label")
    kappa: Kappa
    differences: int
    query: str = Field(description="Selects this part's pairs under `pairs/`.")


class RaterCourse(Body):
    rater: str
    stretches: list[Kappa] = Field(description="In this rater's order of rating.")


class CriterionDetail(Body):
    overall: CriterionKappa
    kappa_by_card: Kappa | None = Field(description="The overall kappa, on story cards.")
    before_discussion: Kappa | None
    breakdowns: dict[str, list[PartKappa]] = Field(description="Worst first.")
    habits: list[Habit]
    courses: list[RaterCourse]
    notices: list[drift.KappaNotice]


class ReratingKappas(Body):
    round: int
    questions: list[str]
    before: PairKappa | None
    after: PairKappa | None


class AgreementInDetail(Body):
    criteria: list[CriterionDetail]
    icc_of_totals: Kappa
    paces: list[RaterPace]
    reratings: list[ReratingKappas]


class KappaThreshold(Body):
    kappa: float


class RightGuesses(Body):
    hits: int
    n: int
    low: float = Field(description="Of Wilson's 95% interval for the share.")
    high: float
    p: float = Field(description="Of the exact binomial test against a half.")


class BlindingFigures(Body):
    guesses: RightGuesses | None
    guesses_by_rater: dict[str, RightGuesses | None]
    kappa_by_source: dict[str, Kappa]
    consistency: dict[str, Kappa] = Field(description="Each rater with themself, on fillers.")


@extend_schema(tags=["agreement"])
class StudyAgreement(StudyListView):
    """Cohen's kappa for each test and criterion, less the cards that you can still revise."""

    item = KappasOfTest
    pagination_class = Whole

    def get_queryset(self) -> Any:
        found = agreements_of(list(self.study.tests.all()), self.actor.user)
        return [{"test": test.name, "criteria": criteria} for test, criteria in found.items()]


class AgreementDetail(StudyApiView):
    @extend_schema(tags=["agreement"], operation_id="test_agreement", responses=AgreementInDetail)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """One test's agreement by question, story, language and pair, and over rating order."""
        shown, reader = get_object_or_404(self.study.tests, pk=test), self.actor.user
        names, threshold = rater_names(self.study.pk), drift.threshold_of(self.study)
        early = {one.query: one.kappa for one in before_discussion(shown, reader) or ()}
        criteria, here = [], rater_names(self.study.pk, in_tomlab=True)
        for found in agreement_of(shown, reader):
            courses = drift.courses(found, here)
            criteria.append(
                {
                    "overall": found,
                    "kappa_by_card": found.kappa if found.has_story_cards else None,
                    "before_discussion": early.get(found.query),
                    "breakdowns": breakdowns(shown, found, names),
                    "habits": habits(found, names),
                    "courses": courses,
                    "notices": drift.notices(found, courses, threshold),
                }
            )
        detail = {
            "criteria": criteria,
            "icc_of_totals": icc_of_totals(shown, reader),
            "paces": paces(shown, names),
            "reratings": reratings(shown, reader),
        }
        return respond(AgreementInDetail.model_validate(detail))


class Pairs(StudyApiView):
    @extend_schema(
        tags=["agreement"],
        parameters=[OpenApiParameter(name, str) for name in Slice.model_fields],
        responses={(200, "text/csv"): bytes},
    )
    def get(self, request: Request, test: int, **route: Any) -> FileResponse:
        """The pairs behind one kappa, as CSV. While you are blind, without their answers."""
        chosen = parse(Slice, request.query_params.dict())
        return pairs_file(get_object_or_404(self.study.tests, pk=test), chosen, by=self.actor)


@extend_schema(tags=["agreement"], request=KappaThreshold, responses=KappaThreshold)
class StudyThreshold(StudyApiView):
    """The kappa below which the study's lead gets a notice."""

    def get(self, request: Request, **route: Any) -> Response:
        return respond(KappaThreshold(kappa=drift.threshold_of(self.study)))

    def put(self, request: Request, **route: Any) -> Response:
        drift.set_threshold(self.study, self.body(KappaThreshold).kappa, by=self.actor)
        return self.get(request)


class BlindingCheck(StudyApiView):
    @extend_schema(tags=["agreement"], responses=BlindingFigures)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """How well raters told people from models, and kappa by source. 403 while you are blind."""
        shown = get_object_or_404(self.study.tests, pk=test)
        show_results(shown, by=self.actor)
        guesses = guess_check(shown)
        found = {
            "guesses": guesses.pooled,
            "guesses_by_rater": dict(guesses.by_rater),
            "kappa_by_source": {label: one.kappa for label, one in agreement_by_source(shown)},
            "consistency": consistency_of(shown),
        }
        return respond(BlindingFigures.model_validate(found))
