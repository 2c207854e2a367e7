from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.agreement.api import KappaSerializer
from scoring.blinding import checking, guessing
from scoring.blinding.giveaways import giveaways
from scoring.rating.sight import show_results
from tomlab.labs.access import StudyApiView
from tomlab.web.api import respond
from tomlab.web.bodies import Body, parse
from tomlab.web.paging import Whole


class GiveawaySerializer(serializers.Serializer):
    phrase = serializers.CharField()
    answers = serializers.IntegerField()
    excerpts = serializers.ListField(child=serializers.CharField())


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


class Giveaways(StudyApiView):
    pagination_class = Whole

    @extend_schema(tags=["rounds"], responses=GiveawaySerializer(many=True))
    def get(self, request: Request, **route: Any) -> Response:
        """Phrases that name an answer's author, in the responses that wait for a round."""
        found = giveaways(self.study, self.actor.user)
        return self.get_paginated_response(GiveawaySerializer(found, many=True).data)


class BlindingCheck(StudyApiView):
    @extend_schema(tags=["agreement"], responses=BlindingCheckSerializer)
    def get(self, request: Request, test: int, **route: Any) -> Response:
        """How well raters told people from models, and kappa by source. 403 while you are blind."""
        shown = get_object_or_404(self.study.tests, pk=test)
        show_results(shown, by=self.actor)
        guesses = checking.guess_check(shown)
        found = {
            "guesses": guesses.pooled,
            "guesses_by_rater": dict(guesses.by_rater),
            "kappa_by_source": {label: a.kappa for label, a in checking.agreement_by_source(shown)},
        }
        return Response(BlindingCheckSerializer(found).data)


class NextRiddle(Body):
    next: guessing.Riddle | None


class Guesses(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=NextRiddle)
    def get(self, request: Request, **route: Any) -> Response:
        """The next card to guess "person or model" about, if one waits."""
        waiting = NextRiddle(next=guessing.next_riddle(self.membership))
        return respond(waiting)

    @extend_schema(tags=["desk"], request=guessing.NewGuess, responses=NextRiddle)
    def post(self, request: Request, **route: Any) -> Response:
        """Guess, and get the next card."""
        guessing.guess(self.membership, parse(guessing.NewGuess, request.data))
        return self.get(request)
