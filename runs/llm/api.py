"""The API for connections and for collecting from models."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from runs.hooks import scoring
from runs.llm import connections, control, grids, settings
from runs.llm.control import calls_of, collected_runs, progress_of
from runs.llm.grids import Plan, Target, start_grid
from runs.llm.settings import Phrases, phrases_with, settings_among
from runs.llm.trials import check_connection
from runs.models import Call, Connection, Run
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import actor_of, user_of
from tomlab.web.api import ApiView, Filter

_TAGS = ["models"]


class ConnectionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    kind = serializers.ChoiceField(Connection.Kind.choices, default="compatible")
    address = serializers.CharField(max_length=500, allow_blank=True, default="")
    key = serializers.CharField(
        max_length=4000,
        write_only=True,
        required=False,
        allow_blank=True,
        help_text="Left out, a stored key is kept; empty, it is removed.",
    )
    has_stored_key = serializers.BooleanField(read_only=True)
    key_variable = serializers.CharField(max_length=100, allow_blank=True, default="")
    api_version = serializers.CharField(max_length=50, allow_blank=True, default="")
    model_names = serializers.ListField(child=serializers.CharField(max_length=200), default=list)
    concurrency = serializers.IntegerField(default=8)
    timeout = serializers.FloatField(default=60)


class OfferedConnectionSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField()
    model_names = serializers.ListField(child=serializers.CharField())


class ConnectionCheckSerializer(serializers.Serializer):
    model = serializers.CharField(max_length=200, allow_blank=True, default="")
    seconds = serializers.FloatField(read_only=True)
    model_names = serializers.ListField(child=serializers.CharField(), read_only=True)


class TargetSerializer(serializers.Serializer):
    connection = serializers.CharField(help_text="The connection's name.")
    model = serializers.CharField(max_length=200)


class PhrasesSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: serializers.CharField(
                required=False, allow_blank=True, trim_whitespace=False, help_text=field.title
            )
            for name, field in Phrases.model_fields.items()
        }


class GridSerializer(serializers.Serializer):
    request_key = serializers.UUIDField(
        required=False, help_text="Sent again with the same key, a grid starts nothing new."
    )
    test = serializers.IntegerField(max_value=2**62)
    models = TargetSerializer(many=True)
    languages = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Default: the test's first."
    )
    prompt_versions = serializers.ListField(
        child=serializers.ChoiceField(list(settings.VERSIONS)), default=["open"]
    )
    repetitions = serializers.IntegerField(default=1)
    token_cap = serializers.IntegerField(allow_null=True, default=None)
    phrases = serializers.DictField(
        child=PhrasesSerializer(), default=dict, help_text="By language; what differs from default."
    )
    asking = serializers.ChoiceField(list(settings.ASKING), required=False)
    form = serializers.ChoiceField(list(settings.FORMS), required=False)
    instruction_role = serializers.ChoiceField(list(settings.INSTRUCTION_ROLES), required=False)
    temperature = serializers.FloatField(allow_null=True, required=False)
    top_p = serializers.FloatField(allow_null=True, required=False)
    max_tokens = serializers.IntegerField(allow_null=True, required=False)
    seed = serializers.IntegerField(allow_null=True, required=False)
    reasoning_effort = serializers.ChoiceField(
        settings.schema_of("reasoning_effort")["enum"], allow_null=True, required=False
    )
    top_k = serializers.IntegerField(allow_null=True, required=False)
    beams = serializers.IntegerField(allow_null=True, required=False)
    option_probabilities = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A misspelt setting must not be dropped in silence.
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such setting."))
        return attrs


class GridEstimateSerializer(serializers.Serializer):
    runs = serializers.IntegerField()
    calls = serializers.IntegerField()
    responses = serializers.IntegerField()
    prompt_tokens = serializers.IntegerField()
    reply_tokens = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class StartedGridSerializer(serializers.Serializer):
    runs = serializers.ListField(child=serializers.IntegerField())
    warnings = serializers.ListField(child=serializers.CharField(), required=False)


class CollectionProgressSerializer(serializers.Serializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Job.State.values)}.")
    message = serializers.CharField(help_text="Why it paused or failed.")
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField())
    repetitions = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True, help_text="Responses a second.")
    seconds_left = serializers.FloatField(allow_null=True)
    tokens = serializers.IntegerField()
    tokens_are_estimated = serializers.BooleanField()
    token_cap = serializers.IntegerField(allow_null=True)
    failed_attempts = serializers.IntegerField()
    failures = serializers.DictField(child=serializers.IntegerField())
    unsplit = serializers.IntegerField()
    served_models = serializers.ListField(child=serializers.CharField())
    has_changed_address = serializers.BooleanField(help_text="Answers came from several.")


class SteeringSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["pause", "resume", "cancel", "retry"], required=False)
    repetitions = serializers.IntegerField(required=False, help_text="The new number in all.")
    token_cap = serializers.IntegerField(required=False, allow_null=True)


class CallSerializer(serializers.ModelSerializer):
    sitting = serializers.CharField(source="sitting.label")
    language = serializers.CharField(source="sitting.language")

    class Meta:
        model = Call
        exclude = ["wording"]


class _IsAdmin(permissions.IsAuthenticated):
    message = "Only a site administrator can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and user_of(request).is_admin


class _ConnectionView(ApiView):
    permission_classes = [_IsAdmin]
    serializer_class: type[BaseSerializer] = ConnectionSerializer
    queryset = Connection.objects.all()
    lookup_url_kwarg = "connection"

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = connections.save_connection(
            serializer.instance, **serializer.validated_data, by=actor_of(self.request)
        )

    perform_update = perform_create


@extend_schema(tags=_TAGS)
class Connections(_ConnectionView, generics.ListCreateAPIView):
    """The site's connections, for its administrators. No reply holds a key."""


@extend_schema(tags=_TAGS)
class OneConnection(_ConnectionView, generics.RetrieveUpdateDestroyAPIView):
    """One connection, for administrators."""

    http_method_names = ["get", "put", "delete", "head", "options"]

    def perform_destroy(self, instance: Connection) -> None:
        connections.delete_connection(instance, by=actor_of(self.request))


@extend_schema(tags=_TAGS)
class ConnectionCheck(_ConnectionView):
    """Test a connection with one tiny completion."""

    serializer_class = ConnectionCheckSerializer

    def post(self, request: Request, **route: Any) -> Response:
        asked = self.get_serializer(data=request.data)
        asked.is_valid(raise_exception=True)
        check = check_connection(self.get_object(), asked.validated_data["model"])
        return Response(self.get_serializer(check).data)


@extend_schema(tags=_TAGS)
class OfferedConnections(StudyListView):
    """The connections that a lead can collect through."""

    serializer_class = OfferedConnectionSerializer
    queryset = Connection.objects.all()


class _GridView(StudyApiView):
    serializer_class = GridSerializer

    def plan(self) -> Plan:
        sent = self.sent()
        test = self.study.tests.filter(pk=sent["test"]).first()
        if not test:
            raise InputError(f"test: this study has no test {sent['test']}.")
        languages = sent.get("languages", test.languages()[:1])
        if stray := sorted(set(sent["phrases"]) - set(languages)):
            raise InputError(f'phrases: "{stray[0]}" is not among the languages to ask in.')
        return Plan(
            test=test,
            targets=[
                Target(target["model"], connections.find_connection(target["connection"]))
                for target in sent["models"]
            ],
            languages=languages,
            versions=sent["prompt_versions"],
            repetitions=sent["repetitions"],
            settings=settings_among(sent),
            phrases={code: phrases_with(code, given) for code, given in sent["phrases"].items()},
            token_cap=sent["token_cap"],
        )


@extend_schema(tags=_TAGS, responses={201: StartedGridSerializer})
class Grids(_GridView):
    """Start a run for each model and prompt version."""

    def post(self, request: Request, **route: Any) -> Response:
        plan = self.plan()
        runs = start_grid(plan, request_key=self.sent().get("request_key"), by=self.actor)
        warnings = list(grids.warnings(plan, own=runs))
        started = {"runs": [run.pk for run in runs]}
        return Response({**started, "warnings": warnings} if warnings else started, status=201)


@extend_schema(tags=_TAGS, responses=GridEstimateSerializer)
class GridEstimate(_GridView):
    """What a grid would come to. Nothing is started."""

    def post(self, request: Request, **route: Any) -> Response:
        plan = self.plan()
        grids.check_plan(plan)
        return Response({**grids.estimate(plan)._asdict(), "warnings": [*grids.warnings(plan)]})


class _RunView(StudyApiView):
    def run(self) -> Run:
        return get_object_or_404(collected_runs(self.study), pk=self.kwargs["run"])


@extend_schema(tags=_TAGS, responses=CollectionProgressSerializer)
class RunCollection(_RunView):
    serializer_class = SteeringSerializer

    def get(self, request: Request, **route: Any) -> Response:
        """Where the collecting of a run stands."""
        return Response(CollectionProgressSerializer(progress_of(self.run())).data)

    def post(self, request: Request, **route: Any) -> Response:
        """Set the cap on tokens, add repetitions, then pause, resume, cancel or retry."""
        run, sent = self.run(), self.sent()
        with transaction.atomic():
            if "token_cap" in sent:
                control.set_token_cap(run, sent["token_cap"], by=self.actor)
            if "repetitions" in sent:
                control.set_repetitions(run, sent["repetitions"], by=self.actor)
            if "action" in sent:
                control.ACTIONS[sent["action"]](run, by=self.actor)
        return self.get(request)


@extend_schema(tags=_TAGS)
class Calls(_RunView, StudyListView):
    """Each call of a run, with its exact request and reply. Not for a lead who is still blind."""

    serializer_class = CallSerializer
    filters = {"sitting": Filter("sitting__label"), "language": Filter("sitting__language")}

    def get_queryset(self) -> QuerySet[Call]:
        if getattr(self, "swagger_fake_view", False):
            return Call.objects.none()
        run = self.run()
        scoring().show_answers(run.test, sittings=run.sittings.all(), by=self.actor)
        return calls_of(run)
