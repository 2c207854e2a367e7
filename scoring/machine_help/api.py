"""The lead's API for key matching and the list of uncertainty markers."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.agreement.api import KappaSerializer
from scoring.blinding.leads import require_sight
from scoring.machine_help.audits import audits_of, trials_of
from scoring.rating import markers, progress
from scoring.scores.key_matching import Mode, matching_of, set_matching
from tomlab.errors import ConflictError
from tomlab.labs.access import StudyApiView
from tomlab.web.api import Whole

_TAGS = ["machine help"]
_LISTED = "Without those on cards whose rating you can still change."


class KeyMatchingSerializer(serializers.Serializer):
    mode = serializers.ChoiceField(choices=Mode.values)
    audit_share = serializers.FloatField(
        required=False, help_text="0 to 1. Left out, it stays as it is: at first 0.1."
    )


class MatchingLoadSerializer(serializers.Serializer):
    mode = serializers.CharField()
    cards = serializers.IntegerField(help_text="That a round would deal now.")
    answers = serializers.IntegerField(help_text="To be rated on those cards.")
    audit = serializers.IntegerField(help_text="Of those answers.")
    matched = serializers.IntegerField(help_text="Responses that the key would score.")


class MatchingTrialSerializer(serializers.Serializer):
    mode = serializers.CharField()
    scored = serializers.IntegerField(help_text="Responses that raters or a file have scored.")
    decided = serializers.IntegerField()
    contradicted = serializers.IntegerField()


class MatchingPreviewSerializer(serializers.Serializer):
    next_round = MatchingLoadSerializer(many=True)
    against_scores = MatchingTrialSerializer(many=True)


class _AnswerSerializer(serializers.Serializer):
    card = serializers.UUIDField()
    story_id = serializers.CharField(source="wording.question.story.code")
    question_id = serializers.CharField(source="wording.question.code")
    language = serializers.CharField(source="wording.story_text.language")
    text = serializers.CharField(help_text="As the raters saw it.")


class AuditMismatchSerializer(_AnswerSerializer):
    key = serializers.CharField(help_text="As it was when the answer was drawn.")
    matched = serializers.IntegerField()
    rated = serializers.IntegerField()


class MatchingAuditSerializer(serializers.Serializer):
    mode = serializers.CharField()
    checked = serializers.IntegerField()
    agreed = serializers.IntegerField()
    waiting = serializers.IntegerField()
    low = serializers.FloatField(
        source="share.low", allow_null=True, help_text="Of Wilson's 95% interval for the share."
    )
    high = serializers.FloatField(source="share.high", allow_null=True)
    mismatches = AuditMismatchSerializer(many=True, help_text=_LISTED)


class MarkerListSerializer(serializers.Serializer):
    is_on = serializers.BooleanField()
    highlights = serializers.BooleanField(
        default=False, help_text="At the desk. It steers both raters alike."
    )
    words = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="By language; those left out stay as they are. A final * takes any ending.",
    )


class MarkerDifferenceSerializer(_AnswerSerializer):
    words = serializers.ListField(child=serializers.CharField())


class MarkerComparisonSerializer(serializers.Serializer):
    matrix = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Absent, then present: the list in rows, the raters in columns.",
    )
    kappa = KappaSerializer()
    list_only = MarkerDifferenceSerializer(many=True, help_text=_LISTED)
    raters_only = MarkerDifferenceSerializer(many=True, help_text=_LISTED)


@extend_schema(tags=_TAGS)
class KeyMatching(StudyApiView):
    serializer_class = KeyMatchingSerializer

    def get(self, request: Request, test: int, **route: Any) -> Response:
        """How this test's answers are matched to its keys."""
        matching = matching_of(get_object_or_404(self.study.tests, pk=test))
        return Response(KeyMatchingSerializer(matching).data)

    def put(self, request: Request, test: int, **route: Any) -> Response:
        """Turn key matching on or off. The scores follow at once."""
        changed = get_object_or_404(self.study.tests, pk=test)
        matching = set_matching(test=changed, **self.sent(), by=self.actor)
        return Response(KeyMatchingSerializer(matching).data)


class MatchingPreview(StudyApiView):
    @extend_schema(tags=_TAGS, responses=MatchingPreviewSerializer)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """What each mode would leave to raters, and how it fares against the scores there are."""
        shown = get_object_or_404(self.study.tests, pk=test)
        loads = progress.loads_of(shown)
        trials = trials_of(shown, reader=self.actor.user)
        found = {"next_round": loads, "against_scores": trials}
        return Response(MatchingPreviewSerializer(found).data)


class MatchingAudit(StudyApiView):
    pagination_class = Whole

    @extend_schema(tags=_TAGS, responses=MatchingAuditSerializer(many=True))
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """How often raters agreed with the matcher, for each mode used. 403 while you are blind."""
        shown = get_object_or_404(self.study.tests, pk=test)
        require_sight(shown, by=self.actor)
        audits = audits_of(shown, self.actor.user)
        return self.get_paginated_response(MatchingAuditSerializer(audits, many=True).data)


@extend_schema(tags=_TAGS)
class MarkerWords(StudyApiView):
    serializer_class = MarkerListSerializer

    def get(self, request: Request, **route: Any) -> Response:
        """The study's list of uncertainty markers."""
        return Response(MarkerListSerializer(markers.marker_list(self.study)).data)

    def put(self, request: Request, **route: Any) -> Response:
        """Turn the list on or off, or change its words."""
        listed = markers.set_markers(study=self.study, **self.sent(), by=self.actor)
        return Response(MarkerListSerializer(listed).data)


class MarkerDifferences(StudyApiView):
    @extend_schema(tags=_TAGS, responses=MarkerComparisonSerializer)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """Where the word list and the raters differ. 403 while you are blind."""
        shown = get_object_or_404(self.study.tests, pk=test)
        require_sight(shown, by=self.actor)
        if not markers.marker_list(self.study).is_on:
            raise ConflictError("The list of uncertainty markers is off. Turn it on first.")
        found = markers.compare_markers(shown)
        return Response(MarkerComparisonSerializer(found).data)
