"""The lead's API for rounds and for lifting the blinding."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Run
from scoring.blinding.guessing import USUAL_SAMPLE
from scoring.rating.dealing import open_round
from scoring.rating.locks import close_round, lock_own_ratings
from scoring.rating.models import Round
from scoring.rating.progress import RoundProgress, progress_of_rounds
from scoring.rating.redealing import raise_overlap, share_out
from scoring.rating.rerating import rate_afresh
from scoring.rating.sight import lift_blinding
from scoring.rating.stacking import Pick, question_label
from scoring.rating.teams import languages_of, raters_named
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.studies import set_languages
from tomlab.web.filtering import Filter

_OPTIONS = ("overlap", "merge_identical", "masks", "unmasked", "levelled", "guesses")


def _names(help_text: str) -> serializers.ListField:
    name = serializers.CharField(allow_blank=True)
    return serializers.ListField(child=name, required=False, help_text=help_text)


class OverlapSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField(), help_text="Usernames.")
    overlap = serializers.FloatField(default=1, help_text="The share of cards rated twice, 0 to 1.")


class NewRoundSerializer(OverlapSerializer):
    runs = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Default: all."
    )
    kinds = _names("Story kinds. Default: all.")
    questions = _names("Roles, or ids where a question has no role. Default: all.")
    merge_identical = serializers.BooleanField(default=True)
    masks = _names("Phrases to hide from raters, besides those under `giveaways/`.")
    unmasked = _names("Phrases under `giveaways/` that raters are to see all the same.")
    levelled = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="Hide Markdown marks, capitals and final punctuation. Default: if the round "
        "mixes sources.",
    )
    guesses = serializers.IntegerField(
        default=USUAL_SAMPLE, help_text='Cards on which each rater guesses "person or model".'
    )


class AfreshSerializer(OverlapSerializer):
    test = serializers.IntegerField()
    story_id = serializers.CharField(
        required=False, help_text="Default: every story. A scenario's id takes all its versions."
    )
    question_id = serializers.CharField()


class HandOverSerializer(serializers.Serializer):
    leaver = serializers.CharField(help_text="A username.")
    successors = serializers.ListField(
        child=serializers.CharField(), help_text="With none, the partner's rating stands alone."
    )


class RaterLanguagesSerializer(serializers.Serializer):
    rater = serializers.CharField(help_text="A username.")
    languages = serializers.ListField(child=serializers.CharField(), help_text="Empty for any.")


class RaterProgressSerializer(serializers.Serializer):
    rater = serializers.CharField(source="rater.label")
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

    def to_representation(self, instance: Round | RoundProgress) -> dict[str, Any]:
        if isinstance(instance, Round):
            (instance,) = progress_of_rounds(instance.study, [instance])
        return super().to_representation(instance)


@extend_schema(tags=["rounds"])
class Rounds(StudyListView):
    """The study's rounds, with each rater's progress."""

    serializer_class = RoundSerializer
    filters = {"number": Filter("number", int)}

    def get_queryset(self) -> QuerySet[Round]:
        return self.study.rounds.all()

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return progress_of_rounds(self.study, super().paginate_queryset(queryset) or [])

    @extend_schema(request=NewRoundSerializer, responses={201: RoundSerializer})
    def post(self, request: Request, **route: Any) -> Response:
        """Open a round over responses that no round holds yet."""
        serializer = NewRoundSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        sent = serializer.validated_data
        round = open_round(
            study=self.study,
            picks=self._picks(sent),
            raters=raters_named(self.study, sent["raters"]),
            **{name: sent[name] for name in _OPTIONS if name in sent},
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


@extend_schema(tags=["rounds"], responses={201: RoundSerializer})
class Afresh(StudyApiView):
    """Have a question rated afresh, in a new round. The earlier ratings stay on record."""

    serializer_class = AfreshSerializer

    def post(self, request: Request, **route: Any) -> Response:
        sent = self.sent()
        test = get_object_or_404(self.study.tests, pk=sent["test"])
        asked = Question.objects.filter(story__test=test, code=sent["question_id"])
        questions = [
            question
            for question in asked.select_related("story")
            if sent.get("story_id") in (None, question.story.code, question.story.blind_code)
        ]
        if not questions:
            raise InputError(f'question_id: "{test}" has no such question.')
        raters = raters_named(self.study, sent["raters"])
        round = rate_afresh(
            self.study, questions, raters=raters, overlap=sent["overlap"], by=self.actor
        )
        return Response(RoundSerializer(round).data, status=201)


@extend_schema(tags=["rounds"], responses=RoundSerializer)
class Overlap(StudyApiView):
    """Raise the share of a round's cards that are rated twice."""

    serializer_class = OverlapSerializer

    def post(self, request: Request, round: int, **route: Any) -> Response:
        dealt, sent = get_object_or_404(self.study.rounds, number=round), self.sent()
        raters = raters_named(self.study, sent["raters"])
        raise_overlap(dealt, overlap=sent["overlap"], raters=raters, by=self.actor)
        return Response(RoundSerializer(dealt).data)


@extend_schema(tags=["rounds"], responses=RoundSerializer)
class HandOver(StudyApiView):
    """Spread a rater's waiting cards over others, never to one who has had the card."""

    serializer_class = HandOverSerializer

    def post(self, request: Request, round: int, **route: Any) -> Response:
        dealt, sent = get_object_or_404(self.study.rounds, number=round), self.sent()
        team = {rater.label: rater for rater in dealt.raters.all()}
        _require_known("leaver", [sent["leaver"]], set(team))
        successors = raters_named(self.study, sent["successors"], "successors")
        share_out(dealt, leaver=team[sent["leaver"]], successors=successors, by=self.actor)
        return Response(RoundSerializer(dealt).data)


@extend_schema(tags=["rounds"])
class Languages(StudyApiView):
    """Say which languages a rater reads. It applies to cards dealt from now on."""

    serializer_class = RaterLanguagesSerializer

    def put(self, request: Request, **route: Any) -> Response:
        sent = self.sent()
        (user,) = raters_named(self.study, [sent["rater"]], "rater")
        _require_known("languages", sent["languages"], set(languages_of(self.study)))
        set_languages(self.study.memberships.get(user=user), sent["languages"], by=self.actor)
        return Response(sent)


class Closing(StudyApiView):
    @extend_schema(tags=["rounds"], request=None, responses={204: None})
    def post(self, request: Request, round: int, **route: Any) -> Response:
        """Lock the ratings of a fully rated round."""
        close_round(get_object_or_404(self.study.rounds, number=round), by=self.actor)
        return Response(status=204)


class OwnLock(StudyApiView):
    @extend_schema(tags=["rounds"], request=None, responses={204: None})
    def post(self, request: Request, **route: Any) -> Response:
        """Lock your own ratings so far. Until then, their cards are in no figure that you see."""
        lock_own_ratings(self.study, by=self.actor)
        return Response(status=204)


class Unblinding(StudyApiView):
    @extend_schema(tags=["rounds"], request=None, responses={204: None})
    def post(self, request: Request, test: int, **route: Any) -> Response:
        """See this test's sources although you have cards to rate or decide. This is logged."""
        lift_blinding(get_object_or_404(self.study.tests, pk=test), by=self.actor)
        return Response(status=204)
