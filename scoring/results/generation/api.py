"""The API for story generation. Runs are watched and steered like any others."""

from typing import Any, Literal
from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from runs.generation.prompt import USUAL_PAIRS, Brief, brief_with
from runs.llm.api import NamedModel
from runs.llm.settings import Sampling
from scoring.models import Generation
from scoring.results import descriptives
from scoring.results.exports import filename
from scoring.results.generation import generations, splits
from scoring.results.generation.generations import adopt_stories
from scoring.results.snapshots import Scope
from tomlab.core.schemas import Body
from tomlab.labs.access import StudyApiView
from tomlab.tables import FORMATS
from tomlab.web.api import A_FILE, respond
from tomlab.web.downloads import attachment

_TAGS = ["story generation"]
_NAME = Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")


class NewGeneration(Body):
    name: str = _NAME
    language: Literal["en", "de"] = "en"
    pairs: int = USUAL_PAIRS
    definition: str | None = Field(default=None, description="Default: tomlab's own.")
    examples: str | None = Field(default=None, description="Default: tomlab's own.")
    request: str | None = Field(default=None, description="Default: tomlab's own.")


class StoryGeneration(Body):
    test: int = Field(description="The id of the test that holds its stories.")
    name: str
    brief: Brief
    prompt: str


class StoryGenerations(Body):
    results: list[StoryGeneration]


class StoryOrder(Sampling):
    request_key: UUID | None = Field(default=None, description="The same key starts nothing new.")
    models: list[NamedModel]
    replies: int = 1
    token_cap: int | None = None
    form: Literal["chat", "completion"] = "chat"


class StoryRuns(Body):
    runs: list[int]


class ReplySummaries(Body):
    results: list[splits.ReplySummary]


class CheckedSplit(Body):
    revision: int = Field(description="That of the split which you looked at.")
    pairs: list[splits.StoryPair]


class GenerationCounts(Body):
    results: list[descriptives.SourceCounts]


class RatedStories(Body):
    results: list[descriptives.RatedStory]


class StoriesToAdopt(Body):
    name: str = _NAME
    scheme: Literal["faux-pas", "faux-pas-child"] = "faux-pas"
    stories: dict[str, str | None] = Field(
        description="By a story's id: its edited text, or null to take it as written."
    )


class AdoptedTest(Body):
    test: int
    provenance: str


def _described(generation: Generation) -> StoryGeneration:
    brief = generations.brief_of(generation)
    return StoryGeneration(
        test=generation.pk, name=generation.test.name, brief=brief, prompt=brief.prompt
    )


class Generations(StudyApiView):
    @extend_schema(tags=_TAGS, responses=StoryGenerations)
    def get(self, request: Request, **route: Any) -> Response:
        """The study's generations, each with its prompt."""
        found = generations.generations_of(self.study)
        return respond(StoryGenerations(results=[_described(one) for one in found]))

    @extend_schema(tags=_TAGS, request=NewGeneration, responses={201: StoryGeneration})
    def post(self, request: Request, **route: Any) -> Response:
        """Set one up; no model is asked yet. The same name and brief again returns it."""
        sent = self.body(NewGeneration)
        brief = brief_with(**sent.model_dump(exclude={"name"}, exclude_none=True))
        made = generations.create_generation(
            study=self.study, name=sent.name, brief=brief, by=self.actor
        )
        return respond(_described(made), 201)


class _GenerationView(StudyApiView):
    def generation(self) -> Generation:
        return get_object_or_404(generations.generations_of(self.study), pk=self.kwargs["test"])


class GenerationRuns(_GenerationView):
    @extend_schema(tags=_TAGS, request=StoryOrder, responses={201: StoryRuns})
    def post(self, request: Request, **route: Any) -> Response:
        """Ask models for the stories: a run for each."""
        generation, sent = self.generation(), self.body(StoryOrder)
        runs = generations.ask_models(
            generation,
            targets=[named.target() for named in sent.models],
            replies=sent.replies,
            settings=dict(sent),
            token_cap=sent.token_cap,
            request_key=sent.request_key,
            by=self.actor,
        )
        return respond(StoryRuns(runs=[run.pk for run in runs]), 201)


class Replies(_GenerationView):
    @extend_schema(tags=_TAGS, responses=ReplySummaries, operation_id="generated_replies_list")
    def get(self, request: Request, **route: Any) -> Response:
        """How each reply was split, without its model."""
        generation = self.generation()
        found = splits.summaries(generation, splits.reply_ids(generation))
        return respond(ReplySummaries(results=found))


class OneReply(_GenerationView):
    @extend_schema(tags=_TAGS, responses=splits.SplitReply)
    def get(self, request: Request, reply: str, **route: Any) -> Response:
        """A reply and its stories. 403 if a round holds some, and you are blind."""
        return respond(splits.open_reply(self.generation(), reply, by=self.actor))

    @extend_schema(tags=_TAGS, request=CheckedSplit, responses=splits.SplitReply)
    def put(self, request: Request, reply: str, **route: Any) -> Response:
        """Confirm or correct the split. Each line of a story must stand in the reply."""
        generation, sent = self.generation(), self.body(CheckedSplit)
        splits.check_split(generation, reply, sent.pairs, revision=sent.revision, by=self.actor)
        return self.get(request, reply)


class Counts(_GenerationView):
    @extend_schema(tags=_TAGS, responses=GenerationCounts)
    def get(self, request: Request, **route: Any) -> Response:
        """How many of each model's stories meet each criterion. 403 while you are blind."""
        generation = self.generation()
        stories = generations.rated_stories(generation, by=self.actor)
        sources = descriptives.counts_of(generation.test.scheme, stories)
        return respond(GenerationCounts(results=sources))


class Stories(_GenerationView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("source", str),
            OpenApiParameter("criterion", str, description="Only those that meet it."),
        ],
        responses=RatedStories,
    )
    def get(self, request: Request, **route: Any) -> Response:
        """The stories with their final scores. 403 while you are blind."""
        stories = generations.rated_stories(self.generation(), by=self.actor)
        source, criterion = request.GET.get("source", ""), request.GET.get("criterion", "")
        return respond(RatedStories(results=generations.selected(stories, source, criterion)))


class GenerationExport(_GenerationView):
    @extend_schema(
        tags=_TAGS,
        parameters=[
            OpenApiParameter("table", str, enum=generations.TABLES, default="counts"),
            OpenApiParameter("format", str, enum=list(FORMATS), default="csv"),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, **route: Any) -> FileResponse:
        """The counts or the stories as a file. 403 while you are blind."""
        generation = self.generation()
        table, format = request.GET.get("table", "counts"), request.GET.get("format", "csv")
        return attachment(
            lambda out: generations.export(
                generation, table, format=format, out=out, by=self.actor
            ),
            filename=filename(Scope(self.study, generation.test), f"{table}.{format}"),
            content_type=FORMATS.get(format, ""),
        )


class NewTest(_GenerationView):
    @extend_schema(tags=_TAGS, request=StoriesToAdopt, responses={201: AdoptedTest})
    def post(self, request: Request, **route: Any) -> Response:
        """Make a faux pas test of accepted stories. The same request again returns it."""
        generation, sent = self.generation(), self.body(StoriesToAdopt)
        made = adopt_stories(
            generation, sent.stories, name=sent.name, scheme=sent.scheme, by=self.actor
        )
        return respond(AdoptedTest(test=made.pk, provenance=made.provenance), 201)
