"""The API for rounds, and behind the rater's desk."""

from typing import Annotated, Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.models import Question, Run
from scoring.blinding.leads import lift_blinding
from scoring.blinding.locks import close_round, lock_own_ratings
from scoring.blinding.masks import giveaways
from scoring.models import Round
from scoring.rating import guesses
from scoring.rating.assignment import languages_of, raise_overlap, raters_named, share_out
from scoring.rating.cards import Pick, question_label
from scoring.rating.desk import (
    DeskCard,
    Outcome,
    Progress,
    Sending,
    next_cards,
    own_card,
    progress_of,
    rated_cards,
    submit,
)
from scoring.rating.guesses import USUAL_SAMPLE
from scoring.rating.progress import RoundProgress, progress_of_rounds
from scoring.rating.rounds import open_round, rate_afresh
from tomlab.core.schemas import Body, parse
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView, when_archived
from tomlab.labs.audit import user_of
from tomlab.labs.navigation import tasks_of
from tomlab.labs.studies import set_languages
from tomlab.web.api import Filter, Whole, respond

_OPTIONS = ("overlap", "merge_identical", "masks", "unmasked", "levelled", "guesses")

_MOST_CARDS = 100


_Edition = Annotated[
    int, Field(description="When it changes, fetch your cards anew: the study has been changed.")
]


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
    @when_archived("open")
    def post(self, request: Request, test: int, **route: Any) -> Response:
        """See this test's sources although you have cards to rate or decide. This is logged."""
        lift_blinding(get_object_or_404(self.study.tests, pk=test), by=self.actor)
        return Response(status=204)


class _Window(Body):
    count: int = Field(default=20, ge=0, le=_MOST_CARDS)
    offset: int = Field(default=0, ge=0, le=10**9)


class _Look(_Window):
    card: UUID | None = None


class NextStep(Body):
    summary: str
    action: str
    url: str


class Desk(Body):
    progress: Progress
    cards: list[DeskCard]
    next_steps: list[NextStep] = Field(description="What else waits for you, once no card does.")
    card: DeskCard | None = Field(
        description="The one that you named, unless it is no longer yours to rate or to change."
    )
    archived: bool = Field(description="While the study is archived, submissions get a 409.")
    edition: _Edition


class DeskSubmission(Sending):
    want: int = Field(default=1, ge=0, le=_MOST_CARDS, description="How many next cards to return.")
    have: list[UUID] = Field(default=[], max_length=500, description="Cards not to return.")
    user: str | None = Field(default=None, description="Refuse it unless this user is signed in.")


class DeskReceipt(Body):
    outcome: Outcome = Field(
        description="`locked` and `stale` submissions are kept, but the earlier rating stands."
    )
    cards: list[DeskCard]
    edition: _Edition


class _DeskView(StudyApiView):
    role = "rater"
    edition: int

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Whatever a lead does is logged. Read before the cards, so that no change falls between.
        self.edition = self.study.audit.values_list("pk", flat=True).first() or 0

    def desk(self, cards: list[DeskCard], card: DeskCard | None = None) -> Response:
        progress = progress_of(self.membership)
        tasks = [] if progress.waiting else tasks_of(self.membership)
        desk = Desk(
            progress=progress,
            cards=cards,
            next_steps=[NextStep(summary=t.summary, action=t.action, url=t.url) for t in tasks],
            card=card,
            archived=self.study.archived_at is not None,
            edition=self.edition,
        )
        return respond(desk)


class Waiting(_DeskView):
    @extend_schema(
        tags=["desk"],
        parameters=[OpenApiParameter("count", int), OpenApiParameter("card", UUID)],
        responses=Desk,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """Your progress, the next cards in your queue, and how one `card` of yours stands now."""
        look = parse(_Look, request.query_params.dict())
        card = own_card(self.membership, look.card) if look.card else None
        return self.desk(next_cards(self.membership, look.count), card)


class Rated(_DeskView):
    @extend_schema(
        tags=["desk"],
        parameters=[OpenApiParameter("count", int), OpenApiParameter("offset", int)],
        responses=Desk,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """The cards that you have rated, last first."""
        window = parse(_Window, request.query_params.dict())
        return self.desk(rated_cards(self.membership, window.count, window.offset))


class Submissions(_DeskView):
    @extend_schema(tags=["desk"], request=DeskSubmission, responses=DeskReceipt)
    def post(self, request: Request, **route: Any) -> Response:
        """Rate, skip, flag or take back a card, and get the next one."""
        sent = parse(DeskSubmission, request.data)
        if sent.user not in (None, user_of(request).username):
            raise PermissionDenied("Someone else is signed in now.")
        outcome = submit(self.membership, sent)
        cards = next_cards(self.membership, sent.want, sent.have)
        return respond(DeskReceipt(outcome=outcome, cards=cards, edition=self.edition))


class GiveawaySerializer(serializers.Serializer):
    phrase = serializers.CharField()
    answers = serializers.IntegerField()
    excerpts = serializers.ListField(child=serializers.CharField())


class Giveaways(StudyApiView):
    pagination_class = Whole

    @extend_schema(tags=["rounds"], responses=GiveawaySerializer(many=True))
    def get(self, request: Request, **route: Any) -> Response:
        """Phrases that name an answer's author, in the responses that wait for a round."""
        found = giveaways(self.study, self.actor.user)
        return self.get_paginated_response(GiveawaySerializer(found, many=True).data)


class NextRiddle(Body):
    next: guesses.Riddle | None


class Guesses(StudyApiView):
    role = "rater"

    @extend_schema(tags=["desk"], responses=NextRiddle)
    def get(self, request: Request, **route: Any) -> Response:
        """The next card to guess "person or model" about, if one waits."""
        waiting = NextRiddle(next=guesses.next_riddle(self.membership))
        return respond(waiting)

    @extend_schema(tags=["desk"], request=guesses.NewGuess, responses=NextRiddle)
    def post(self, request: Request, **route: Any) -> Response:
        """Guess, and get the next card."""
        guesses.guess(self.membership, parse(guesses.NewGuess, request.data))
        return self.get(request)
