"""The API for connections and for collecting from models."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, permissions
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from runs.hooks import scoring
from runs.llm import connections, planning, serializers, steering
from runs.llm.configuring import Manner, checked, phrases_with
from runs.llm.finding import calls_of, collected_runs
from runs.llm.models import Call, Connection
from runs.llm.planning import Plan, Target
from runs.llm.progress import progress_of
from runs.llm.starting import start_grid
from runs.llm.trials import check_connection
from runs.responses import Run
from tomlab.errors import InputError
from tomlab.labs.access import StudyApiView, StudyListView
from tomlab.labs.audit import actor_of, user_of
from tomlab.web.filtering import Filter

_TAGS = ["models"]


class _IsAdmin(permissions.IsAuthenticated):
    message = "Only a site administrator can do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and user_of(request).is_admin


class _ConnectionView(generics.GenericAPIView):
    permission_classes = [_IsAdmin]
    serializer_class: type[BaseSerializer] = serializers.ConnectionSerializer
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

    serializer_class = serializers.ConnectionCheckSerializer

    def post(self, request: Request, **route: Any) -> Response:
        asked = self.get_serializer(data=request.data)
        asked.is_valid(raise_exception=True)
        check = check_connection(self.get_object(), asked.validated_data["model"])
        return Response(self.get_serializer(check).data)


@extend_schema(tags=_TAGS)
class OfferedConnections(StudyListView):
    """The connections that a lead can collect through."""

    serializer_class = serializers.OfferedConnectionSerializer
    queryset = Connection.objects.all()


class _GridView(StudyApiView):
    serializer_class = serializers.GridSerializer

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
            manner=checked(Manner, {n: sent[n] for n in Manner.model_fields if n in sent}),
            phrases={code: phrases_with(code, given) for code, given in sent["phrases"].items()},
            token_cap=sent["token_cap"],
        )


@extend_schema(tags=_TAGS, responses={201: serializers.StartedGridSerializer})
class Grids(_GridView):
    """Start a run for each model and prompt version."""

    def post(self, request: Request, **route: Any) -> Response:
        plan = self.plan()
        runs = start_grid(plan, request_key=self.sent().get("request_key"), by=self.actor)
        warnings = list(planning.warnings(plan, own=runs))
        started = {"runs": [run.pk for run in runs]}
        return Response({**started, "warnings": warnings} if warnings else started, status=201)


@extend_schema(tags=_TAGS, responses=serializers.GridEstimateSerializer)
class GridEstimate(_GridView):
    """What a grid would come to. Nothing is started."""

    def post(self, request: Request, **route: Any) -> Response:
        plan = self.plan()
        planning.check_plan(plan)
        return Response(
            {**planning.estimate(plan)._asdict(), "warnings": [*planning.warnings(plan)]}
        )


class _RunView(StudyApiView):
    def run(self) -> Run:
        return get_object_or_404(collected_runs(self.study), pk=self.kwargs["run"])


@extend_schema(tags=_TAGS, responses=serializers.CollectionProgressSerializer)
class RunCollection(_RunView):
    serializer_class = serializers.SteeringSerializer

    def get(self, request: Request, **route: Any) -> Response:
        """Where the collecting of a run stands."""
        return Response(serializers.CollectionProgressSerializer(progress_of(self.run())).data)

    def post(self, request: Request, **route: Any) -> Response:
        """Set the cap on tokens, add repetitions, then pause, resume, cancel or retry."""
        run, sent = self.run(), self.sent()
        with transaction.atomic():
            if "token_cap" in sent:
                steering.set_token_cap(run, sent["token_cap"], by=self.actor)
            if "repetitions" in sent:
                steering.set_repetitions(run, sent["repetitions"], by=self.actor)
            if "action" in sent:
                steering.ACTIONS[sent["action"]](run, by=self.actor)
        return self.get(request)


@extend_schema(tags=_TAGS)
class Calls(_RunView, StudyListView):
    """Each call of a run, with its exact request and reply. Not for a lead who is still blind."""

    serializer_class = serializers.CallSerializer
    filters = {"sitting": Filter("sitting__label"), "language": Filter("sitting__language")}

    def get_queryset(self) -> QuerySet[Call]:
        if getattr(self, "swagger_fake_view", False):
            return Call.objects.none()
        run = self.run()
        scoring().show_answers(run.test, sittings=run.sittings.all(), by=self.actor)
        return calls_of(run)
