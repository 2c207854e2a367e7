"""The stories with their final scores, and each model's counts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import BinaryIO

from pydantic import Field

from runs.definitions.schemes import Scheme
from runs.models import Source
from scoring.generation.briefing import COHERENT, EXPLICIT, FULL, VALID
from scoring.generation.models import Generation
from scoring.rating.sight import show_results
from scoring.results.dataset import Dataset
from scoring.results.gathering import gather
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.tables import FORMATS, write_table
from tomlab.web.bodies import Body

TABLES = ("counts", "stories")


class RatedStory(Body):
    id: str
    source: str
    run: int
    sitting: str
    pair: str
    kind: str = Field(description="What it was written as: faux pas or control.")
    text: str
    status: str
    meets: dict[str, bool | None] = Field(description="By criterion. Null while it is unscored.")
    accepted: bool = Field(
        description="A model's story that is coherent, and a full or explicit faux pas or a valid "
        "control. It can go into a new test."
    )

    @property
    def pair_key(self) -> tuple[int, str, str]:
        return self.run, self.sitting, self.pair

    @property
    def is_explicit(self) -> bool:
        return bool(self.meets.get(EXPLICIT))


class StoryCount(Body):
    criterion: str
    count: int
    of: int = Field(description="The stories asked for to which the criterion applies.")
    unscored: int = Field(description="Of those, not yet rated or decided, or never obtained.")


class SourceCounts(Body):
    source: str
    replies: int
    stories_asked: int
    stories_written: int
    counts: list[StoryCount]


def rated_stories(generation: Generation, *, by: Actor) -> list[RatedStory]:
    """Every story that was asked for, less those that are excluded under Results."""
    show_results(generation.test, by=by)
    return stories_in(gather(generation.test))


def stories_in(dataset: Dataset) -> list[RatedStory]:
    best = {criterion.name: criterion.values[-1] for criterion in dataset.scheme.criteria}
    stories = []
    for sitting in dataset.sittings:
        for reply in sitting.replies:
            meets = {
                name: None if score.value is None else score.value == best[name]
                for name, score in reply.scores.items()
            }
            is_good = meets.get(COHERENT) and any(map(meets.get, (FULL, EXPLICIT, VALID)))
            stories.append(
                RatedStory(
                    id=f"{sitting.id}-{reply.item}",
                    source=sitting.source,
                    run=sitting.run,
                    sitting=sitting.label,
                    pair=dataset.items[reply.item].story,
                    kind=dataset.items[reply.item].role,
                    text=reply.text,
                    status=reply.status,
                    meets=meets,
                    # A person's words stay out of new tests, where erasure could not reach them.
                    accepted=bool(is_good) and sitting.kind == Source.Kind.MODEL,
                )
            )
    return stories


def counts_of(scheme: Scheme, stories: Sequence[RatedStory]) -> list[SourceCounts]:
    by_source = defaultdict(list)
    for story in stories:
        by_source[story.source].append(story)
    return [
        SourceCounts(
            source=source,
            replies=len({(story.run, story.sitting) for story in own}),
            stories_asked=len(own),
            stories_written=sum(bool(story.text.strip()) for story in own),
            counts=[_count(criterion.name, own) for criterion in scheme.criteria],
        )
        for source, own in by_source.items()
    ]


def _count(criterion: str, stories: Sequence[RatedStory]) -> StoryCount:
    verdicts = [story.meets[criterion] for story in stories if criterion in story.meets]
    return StoryCount(
        criterion=criterion,
        count=verdicts.count(True),
        of=len(verdicts),
        unscored=verdicts.count(None),
    )


def selected(stories: Sequence[RatedStory], source: str, criterion: str) -> list[RatedStory]:
    """The stories behind a cell. An empty source or criterion restricts nothing."""
    return [
        story
        for story in stories
        if source in ("", story.source) and (not criterion or story.meets.get(criterion))
    ]


def contradictory(stories: Sequence[RatedStory]) -> int:
    return sum(story.is_explicit and bool(story.meets.get(FULL)) for story in stories)


def export(generation: Generation, table: str, *, format: str, out: BinaryIO, by: Actor) -> None:
    stories = rated_stories(generation, by=by)
    if table not in TABLES or format not in FORMATS:
        raise InputError(f"Choose a table of {', '.join(TABLES)}, as {', '.join(FORMATS)}.")
    criteria = [criterion.name for criterion in generation.test.scheme.criteria]
    names = [name.replace(" ", "_") for name in criteria]
    rows: list[list[object]]
    if table == "counts":
        plain = ["source", "replies", "stories_asked", "stories_written"]
        columns = [*plain, *(name + end for name in names for end in ("", "_of", "_unscored"))]
        rows = [
            [getattr(row, name) for name in plain]
            + [number for c in row.counts for number in (c.count, c.of, c.unscored)]
            for row in counts_of(generation.test.scheme, stories)
        ]
    else:
        plain = ["source", "run", "sitting", "pair", "kind", "text", "status"]
        columns = [*plain, *names]
        rows = [
            [getattr(story, name) for name in plain]
            + [None if met is None else int(met) for met in map(story.meets.get, criteria)]
            for story in stories
        ]
    write_table(columns, rows, format=format, out=out, name=table)
    test = generation.test
    record(by, "exported a table", test.study, table=f"generated {table}", format=format)
