"""The API for an experiment. Its templates are part of the test's definition."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from runs.definitions.experiments import (
    Standing,
    differences,
    paper_settings,
    standings,
    version_count,
)
from runs.definitions.files import modification_from
from runs.definitions.outlines import fingerprint
from runs.experiments import revisions
from runs.experiments.revisions import experiment_in
from runs.llm.control import collected_runs, follow_up
from runs.models.experiments import Modification
from tomlab.labs.access import StudyApiView

_TAGS = ["experiments"]


@extend_schema_field(Modification)  # type: ignore[arg-type]
class _ModificationField(serializers.JSONField):
    pass


class DifferenceSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="same, removed or added")
    text = serializers.CharField()


class ScenarioFitSerializer(serializers.Serializer):
    scenario = serializers.CharField()
    state = serializers.CharField(help_text="edited, by hand, left out or misfit")
    reason = serializers.CharField(help_text="Why the edit does not fit.")
    differences = DifferenceSerializer(many=True)


class SavedModificationSerializer(serializers.Serializer):
    definition = _ModificationField()
    version = serializers.CharField(
        default="", help_text="Send it back with a change. A stale one gets 409."
    )
    scenarios = ScenarioFitSerializer(many=True, read_only=True)


class ExperimentSummarySerializer(serializers.Serializer):
    versions = serializers.IntegerField(help_text="Of each scenario under each modification.")
    paper_settings = serializers.DictField(help_text="To send as part of a grid.")
    modifications = SavedModificationSerializer(many=True)


class FollowUpSerializer(serializers.Serializer):
    responses = serializers.IntegerField(help_text="How many more are being collected.")


def _described(standing: Standing) -> dict[str, Any]:
    scenarios = [
        {
            "scenario": scenario.id,
            "state": state,
            "reason": reason,
            "differences": [p._asdict() for p in differences(scenario.text, text)] if text else [],
        }
        for scenario, state, text, reason in standing.fits
    ]
    modification = standing.modification
    return {
        "definition": modification.model_dump(),
        "version": fingerprint(modification),
        "scenarios": scenarios,
    }


@extend_schema(tags=_TAGS, responses=ExperimentSummarySerializer)
class ExperimentDetail(StudyApiView):
    """What each modification makes of each scenario, and the paper's settings for a run."""

    def get(self, request: Request, test: int, **route: Any) -> Response:
        _, experiment = experiment_in(self.study, test)
        return Response(
            {
                "versions": version_count(experiment),
                "paper_settings": paper_settings(experiment),
                "modifications": [_described(standing) for standing in standings(experiment)],
            }
        )


@extend_schema(tags=_TAGS)
class _ModificationView(StudyApiView):
    serializer_class = SavedModificationSerializer

    def described(self, name: str) -> dict[str, Any]:
        _, experiment = experiment_in(self.study, self.kwargs["test"])
        for standing in standings(experiment):
            if standing.modification.name == name.strip():
                return _described(standing)
        raise Http404("This experiment has no such modification.")

    def save(self, former: str = "") -> Response:
        (test, _), sent = experiment_in(self.study, self.kwargs["test"]), self.sent()
        new = modification_from(sent["definition"], "definition")
        edit = revisions.save_modification(
            test, new, former=former, version=sent["version"], by=self.actor
        )
        return Response(self.described(new.name), 201 if edit.is_change and not former else 200)


class Modifications(_ModificationView):
    @extend_schema(responses=dict.fromkeys((200, 201), SavedModificationSerializer))
    def post(self, request: Request, **route: Any) -> Response:
        """Add a modification. A repeat changes nothing and gets 200."""
        return self.save()


class ModificationDetail(_ModificationView):
    def get(self, request: Request, modification: str, **route: Any) -> Response:
        """A modification, and what it makes of each scenario."""
        return Response(self.described(modification))

    def put(self, request: Request, modification: str, **route: Any) -> Response:
        """Change it, word scenarios by hand, or leave them out."""
        return self.save(self.described(modification)["definition"]["name"])

    def delete(self, request: Request, test: int, modification: str, **route: Any) -> Response:
        """Stop asking it. Its responses are kept, and still count."""
        found, _ = experiment_in(self.study, test)
        revisions.remove_modification(found, modification, by=self.actor)
        return Response(status=204)


@extend_schema(tags=_TAGS, request=None, responses=FollowUpSerializer)
class FollowUps(StudyApiView):
    """Ask a finished run only what has been added to its experiment since."""

    def post(self, request: Request, run: int, **route: Any) -> Response:
        found = get_object_or_404(collected_runs(self.study), pk=run)
        return Response({"responses": follow_up(found, by=self.actor)})
