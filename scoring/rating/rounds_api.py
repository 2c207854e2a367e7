"""The lead's API for rounds and for lifting the blinding."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Run
from scoring.rating.dealing import open_round
from scoring.rating.forms import raters_of
from scoring.rating.models import Round
from scoring.rating.progress import round_progress
from scoring.rating.sight import lift_blinding
from scoring.rating.stacking import Pick, question_label
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView


def _names(help_text: str) -> serializers.ListField:
    name = serializers.CharField(allow_blank=True)
    return serializers.ListField(child=name, required=False, help_text=help_text)


class NewRoundSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField(), help_text="Usernames.")
    runs = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Default: all."
    )
    kinds = _names("Story kinds. Default: all.")
    questions = _names("Roles, or ids where a question has no role. Default: all.")
    overlap = serializers.FloatField(default=1, help_text="The share of cards rated twice, 0 to 1.")
    merge_identical = serializers.BooleanField(default=True)


class RaterProgressSerializer(serializers.Serializer):
    username = serializers.CharField(source="rater.label")
    rated = serializers.IntegerField()
    waiting = serializers.IntegerField()


class RoundSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="round.number")
    opened_at = serializers.DateTimeField(source="round.opened_at")
    responses = serializers.IntegerField()
    cards = serializers.IntegerField()
    rated_twice = serializers.IntegerField(source="twice")
    raters = RaterProgressSerializer(many=True)
    warnings = serializers.ListField(
        source="round.settings.warnings", child=serializers.CharField()
    )

    def to_representation(self, instance: Round) -> dict[str, Any]:
        return super().to_representation(round_progress(instance))


@extend_schema(tags=["rounds"])
class Rounds(StudyListView):
    """The study's rounds, with each rater's progress."""

    serializer_class = RoundSerializer

    def get_queryset(self) -> QuerySet[Round]:
        return self.study.rounds.all()

    @extend_schema(request=NewRoundSerializer, responses={201: RoundSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        """Open a round over responses that no round holds yet."""
        serializer = NewRoundSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        sent = serializer.validated_data
        team = {user.username: user for user in raters_of(self.study)}
        _require_known("raters", sent["raters"], set(team))
        round = open_round(
            study=self.study,
            picks=self._picks(sent),
            raters=[team[name] for name in sent["raters"]],
            overlap=sent["overlap"],
            merge_identical=sent["merge_identical"],
            by=self.actor,
        )
        return Response(RoundSerializer(round).data, status=201)

    def _picks(self, sent: dict[str, Any]) -> list[Pick]:
        runs = Run.objects.filter(test__study=self.study).select_related("test").in_bulk()
        questions = Question.objects.filter(story__test__study=self.study).select_related("story")
        _require_known("runs", sent.get("runs", []), set(runs))
        _require_known("kinds", sent.get("kinds", []), {q.story.kind for q in questions})
        _require_known("questions", sent.get("questions", []), set(map(question_label, questions)))
        chosen = [runs[pk] for pk in sent.get("runs", runs)]
        return [
            Pick(
                test,
                [r for r in chosen if r.test == test],
                sent.get("kinds"),
                sent.get("questions"),
            )
            for test in dict.fromkeys(run.test for run in chosen)
        ]


def _require_known(field: str, given: list, known: set) -> None:
    if unknown := [name for name in given if name not in known]:
        choices = ", ".join(map(str, sorted(known))) or "none"
        raise InputError(f'{field}: this study has no "{unknown[0]}". It has: {choices}.')


class Unblinding(StudyApiView):
    @extend_schema(tags=["rounds"], request=None, responses={204: None})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        """See this test's sources although you have cards to rate or decide. This is logged."""
        lift_blinding(get_object_or_404(self.study.tests, pk=test), by=self.actor)
        return Response(status=204)
