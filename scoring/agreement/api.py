from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Test
from scoring.agreement import blinding_check, drift
from scoring.agreement.breakdowns import Slice, breakdowns, habits, paces
from scoring.agreement.kappa import (
    Agreement,
    agreement_of,
    agreements_of,
    before_discussion,
    icc_of_totals,
    reratings,
)
from scoring.agreement.pairs import rater_names
from scoring.agreement.views import pairs_file
from scoring.blinding.leads import show_results
from tomlab.core.schemas import parse
from tomlab.labs.access import StudyApiView
from tomlab.web.api import Whole


@extend_schema_serializer(component_name="RatersKappa")
class KappaSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    se = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    wald_low = serializers.FloatField(
        allow_null=True, help_text="As R gives it: too narrow at high agreement."
    )
    wald_high = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField()
    agreement = serializers.FloatField(allow_null=True, help_text="A proportion.")
    undefined = serializers.CharField(help_text="Why there is no value; otherwise empty.")


class PairSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField())
    matrix = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The first rater's values in rows, the second's in columns.",
    )
    kappa = KappaSerializer(help_text="Each distinct answer counts once.")
    kappa_by_response = KappaSerializer(help_text="Each response counts once.")
    weighted = serializers.DictField(child=KappaSerializer(), help_text="For ordered scales.")


class AgreementSerializer(PairSerializer):
    criterion = serializers.CharField(source="criterion.name")
    scale = serializers.ListField(source="criterion.values", child=serializers.IntegerField())
    controls = serializers.BooleanField(help_text="Of the control questions, reported apart.")
    pairs = PairSerializer(many=True, help_text="Where more than one pair of raters is pooled.")
    gwet_ac1 = KappaSerializer()
    pabak = KappaSerializer()
    fleiss_kappa = KappaSerializer()
    krippendorff_alpha = KappaSerializer(help_text="Ordinal for an ordered scale, else nominal.")


class TestAgreementSerializer(serializers.Serializer):
    test = serializers.CharField()
    criteria = AgreementSerializer(many=True)


class StudyAgreement(StudyApiView):
    pagination_class = Whole

    @extend_schema(tags=["agreement"], responses=TestAgreementSerializer(many=True))
    def get(self, request: Request, **route: Any) -> Response:
        """Cohen's kappa for each test and criterion, less the cards that you can still revise."""
        found = agreements_of(list(self.study.tests.all()), self.actor.user)
        tests = [{"test": test.name, "criteria": criteria} for test, criteria in found.items()]
        return self.get_paginated_response(TestAgreementSerializer(tests, many=True).data)


class PartSerializer(serializers.Serializer):
    name = serializers.CharField(source="label")
    kappa = KappaSerializer()
    differences = serializers.IntegerField()
    query = serializers.CharField(help_text="Selects this part's pairs under `pairs/`.")


class HabitSerializer(serializers.Serializer):
    rater = serializers.CharField()
    n = serializers.IntegerField()
    mean = serializers.FloatField()
    partners_mean = serializers.FloatField()
    lower = serializers.IntegerField(help_text="Answers rated lower than by the partner.")
    higher = serializers.IntegerField()
    p = serializers.FloatField(allow_null=True, help_text="Of the sign test.")


class CourseSerializer(serializers.Serializer):
    rater = serializers.CharField()
    stretches = KappaSerializer(many=True, help_text="In this rater's order of rating.")


class KappaNoticeSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text='"below threshold" or "drift".')
    text = serializers.CharField()


class CriterionDetailSerializer(serializers.Serializer):
    overall = AgreementSerializer()
    kappa_by_card = KappaSerializer(allow_null=True, help_text="The overall kappa, on story cards.")
    before_discussion = KappaSerializer(allow_null=True)
    breakdowns = serializers.DictField(child=PartSerializer(many=True), help_text="Worst first.")
    habits = HabitSerializer(many=True)
    courses = CourseSerializer(many=True)
    notices = KappaNoticeSerializer(many=True)


class PaceSerializer(serializers.Serializer):
    rater = serializers.CharField()
    cards = serializers.IntegerField()
    median_seconds = serializers.FloatField()


class ReratingSerializer(serializers.Serializer):
    round = serializers.IntegerField()
    questions = serializers.ListField(child=serializers.CharField())
    before = PairSerializer(allow_null=True)
    after = PairSerializer(allow_null=True)


class AgreementDetailSerializer(serializers.Serializer):
    criteria = CriterionDetailSerializer(many=True)
    icc_of_totals = KappaSerializer()
    paces = PaceSerializer(many=True)
    reratings = ReratingSerializer(many=True)


class AgreementDetail(StudyApiView):
    @extend_schema(
        tags=["agreement"], operation_id="test_agreement", responses=AgreementDetailSerializer
    )
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """One test's agreement by question, story, language and pair, and over rating order."""
        shown, reader = get_object_or_404(self.study.tests, pk=test), self.actor.user
        early = {one.query: one.kappa for one in before_discussion(shown, reader) or ()}
        detail = {
            "criteria": [
                self._detail(shown, found) | {"before_discussion": early.get(found.query)}
                for found in agreement_of(shown, reader)
            ],
            "icc_of_totals": icc_of_totals(shown, reader),
            "paces": paces(shown, rater_names(shown.study_id)),
            "reratings": reratings(shown, reader),
        }
        return Response(AgreementDetailSerializer(detail).data)

    def _detail(self, test: Test, found: Agreement) -> dict[str, Any]:
        names = rater_names(test.study_id)
        courses = drift.courses(found, names)
        return {
            "overall": found,
            "kappa_by_card": found.kappa_by_card,
            "breakdowns": breakdowns(found, names),
            "habits": habits(found, names),
            "courses": courses,
            "notices": drift.notices(found, courses, drift.threshold_of(self.study)),
        }


class Pairs(StudyApiView):
    @extend_schema(
        tags=["agreement"],
        parameters=[OpenApiParameter(name, str) for name in Slice.model_fields],
        responses={(200, "text/csv"): bytes},
    )
    def get(self, request: Request, test: int, **route: Any) -> FileResponse:
        """The pairs behind one kappa, as CSV. While you are blind, without their answers."""
        chosen = parse(Slice, request.query_params.dict())
        return pairs_file(get_object_or_404(self.study.tests, pk=test), chosen, self.actor)


class ThresholdSerializer(serializers.Serializer):
    kappa = serializers.FloatField()


@extend_schema(tags=["agreement"])
class StudyThreshold(StudyApiView):
    """The kappa below which the study's lead gets a notice."""

    serializer_class = ThresholdSerializer

    def get(self, request: Request, **route: Any) -> Response:
        return Response({"kappa": drift.threshold_of(self.study)})

    def put(self, request: Request, **route: Any) -> Response:
        drift.set_threshold(self.study, self.sent()["kappa"], by=self.actor)
        return self.get(request)


class RightGuessesSerializer(serializers.Serializer):
    hits = serializers.IntegerField()
    n = serializers.IntegerField()
    low = serializers.FloatField(help_text="Of Wilson's 95% interval for the share.")
    high = serializers.FloatField()
    p = serializers.FloatField(help_text="Of the exact binomial test against a half.")


class BlindingCheckSerializer(serializers.Serializer):
    guesses = RightGuessesSerializer(allow_null=True)
    guesses_by_rater = serializers.DictField(child=RightGuessesSerializer())
    kappa_by_source = serializers.DictField(child=KappaSerializer())


class BlindingCheck(StudyApiView):
    @extend_schema(tags=["agreement"], responses=BlindingCheckSerializer)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """How well raters told people from models, and kappa by source. 403 while you are blind."""
        shown = get_object_or_404(self.study.tests, pk=test)
        show_results(shown, by=self.actor)
        guesses = blinding_check.guess_check(shown)
        found = {
            "guesses": guesses.pooled,
            "guesses_by_rater": dict(guesses.by_rater),
            "kappa_by_source": {
                label: a.kappa for label, a in blinding_check.agreement_by_source(shown)
            },
        }
        return Response(BlindingCheckSerializer(found).data)
