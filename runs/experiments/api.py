"""The API for an experiment. Its templates are part of the test's definition."""

from typing import Annotated, Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field, SkipValidation
from rest_framework.request import Request
from rest_framework.response import Response

from runs.definitions import experiments
from runs.definitions.api import MAYBE_JSON_TEXT, VERSION_HELP
from runs.definitions.files import part_from
from runs.definitions.outlines import fingerprint
from runs.experiments import revisions
from runs.experiments.revisions import experiment_in
from runs.llm.control import collected_runs, follow_up
from runs.models.experiments import Experiment, Modification
from tomlab.core.schemas import Body, Text
from tomlab.labs.access import StudyApiView
from tomlab.web.api import respond

_TAGS = ["experiments"]


class ScenarioDifference(Body):
    kind: str = Field(description="same, removed or added")
    text: str


class ModifiedScenario(Body):
    scenario: str
    state: str = Field(description="edited, by hand, left out or misfit")
    reason: str = Field(description="Why the edit does not fit.")
    differences: list[ScenarioDifference]


class NewModification(Body):
    definition: Annotated[SkipValidation[Modification], MAYBE_JSON_TEXT]
    version: Text = Field(default="", description=VERSION_HELP)


class SavedModification(NewModification):
    scenarios: list[ModifiedScenario]


class ExperimentSummary(Body):
    versions: int = Field(description="Of each scenario under each modification.")
    paper_settings: dict[str, Any] = Field(description="To send as part of a grid.")
    modifications: list[SavedModification]


class StartedFollowUp(Body):
    responses: int = Field(description="How many more are being collected.")


def _described(experiment: Experiment, modification: Modification) -> SavedModification:
    scenarios = [
        ModifiedScenario(
            scenario=scenario.id,
            state=state,
            reason=reason,
            differences=experiments.differences(scenario.text, text) if text else [],  # type: ignore[arg-type]
        )
        for scenario, state, text, reason in experiments.fits_of(experiment, modification)
    ]
    version = fingerprint(modification)
    return SavedModification(definition=modification, version=version, scenarios=scenarios)


@extend_schema(tags=_TAGS, responses=ExperimentSummary)
class ExperimentDetail(StudyApiView):
    """What each modification makes of each scenario, and the paper's settings for a run."""

    def get(self, request: Request, test: int, **route: Any) -> Response:
        _, experiment = experiment_in(self.study, test)
        summary = ExperimentSummary(
            versions=experiments.version_count(experiment),
            paper_settings=experiments.paper_settings(experiment),
            modifications=[_described(experiment, one) for one in experiment.modifications],
        )
        return respond(summary)


@extend_schema(tags=_TAGS, request=NewModification, responses=SavedModification)
class _ModificationView(StudyApiView):
    def described(self, name: str) -> SavedModification:
        _, experiment = experiment_in(self.study, self.kwargs["test"])
        for modification in experiment.modifications:
            if modification.name == name.strip():
                return _described(experiment, modification)
        raise Http404("This experiment has no such modification.")

    def save(self, former: str = "") -> Response:
        test, _ = experiment_in(self.study, self.kwargs["test"])
        sent = self.body(NewModification, reply=SavedModification)
        new = part_from(Modification, sent.definition, "definition")
        edit = revisions.save_modification(
            test, new, former=former, version=sent.version, by=self.actor
        )
        return respond(self.described(new.name), 201 if edit.is_change and not former else 200)


class Modifications(_ModificationView):
    @extend_schema(responses={200: SavedModification, 201: SavedModification})
    def post(self, request: Request, **route: Any) -> Response:
        """Add a modification. A repeat changes nothing and gets 200."""
        return self.save()


class ModificationDetail(_ModificationView):
    def get(self, request: Request, modification: str, **route: Any) -> Response:
        """A modification, and what it makes of each scenario."""
        return respond(self.described(modification))

    def put(self, request: Request, modification: str, **route: Any) -> Response:
        """Change it, word scenarios by hand, or leave them out."""
        return self.save(self.described(modification).definition.name)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, test: int, modification: str, **route: Any) -> Response:
        """Stop asking it. Its responses are kept, and still count."""
        found, _ = experiment_in(self.study, test)
        revisions.remove_modification(found, modification, by=self.actor)
        return Response(status=204)


@extend_schema(tags=_TAGS, request=None, responses=StartedFollowUp)
class RunFollowUp(StudyApiView):
    """Ask a finished run only what has been added to its experiment since."""

    def post(self, request: Request, run: int, **route: Any) -> Response:
        found = get_object_or_404(collected_runs(self.study), pk=run)
        return respond(StartedFollowUp(responses=follow_up(found, by=self.actor)))
