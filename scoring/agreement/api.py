from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.agreement.counting import agreement_of
from tomlab.labs.access import StudyApiView


class KappaSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    se = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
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
    control_questions = serializers.BooleanField(source="controls")
    pairs = PairSerializer(many=True, help_text="Where more than one pair of raters is pooled.")


class TestAgreementSerializer(serializers.Serializer):
    test = serializers.CharField()
    criteria = AgreementSerializer(many=True)


class StudyAgreement(StudyApiView):
    pagination_class = None

    @extend_schema(tags=["agreement"], responses=TestAgreementSerializer(many=True))
    def get(self, request: Request, **route: Any) -> Response:
        """Cohen's kappa for each test and criterion."""
        tests = [{"test": t.name, "criteria": agreement_of(t)} for t in self.study.tests.all()]
        return Response(TestAgreementSerializer(tests, many=True).data)
