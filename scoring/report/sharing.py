"""A test's results as they may leave the lab. What is on none of these lists stays in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import yaml

from runs.definitions.files import export_test
from runs.definitions.outlines import Outline, WordingOutline
from runs.llm.settings import GENERATION, CallSettings
from runs.models import Sitting, Test
from scoring.report.chapters import Chapter
from scoring.results.dataset import SittingRecord, factor_name
from scoring.results.exports import records
from scoring.results.groups import default_factors
from scoring.results.snapshots import (
    LiveResults,
    Materials,
    ResultsOfTest,
    RunFacts,
    SnapshotResults,
)
from scoring.results.tables import TABLES, Row
from tomlab.core.cache import cached

_Record = dict[str, Any]

# The tables' columns. `sitting`, `rater` and `response` have rules of their own.
_COLUMNS = {
    "test",
    "source",
    "run",
    "language",
    "variant",
    "story_id",
    "question_id",
    "status",
    "revision",
    "current",
    "kind",
    "role",
    "type",
    "factor",
    "scale",
    "points",
    "maximum",
    "complete",
    "imported",
    "criterion",
    "value",
    "origin",
    "excluded",
    "round",
    "rater_kind",
    "answer_id",
    "manual_revision",
    "repeated",
    "control",
    "route",
}
_COLUMNS_WITH_STORIES = {"story", "question", "answer", "options"}
# Not its examples: adjudication copies answers there, and keeps no record of whose they were.
_OF_A_WORDING = {"text", "options", "key", "alternatives", "guidance"}
_SETTINGS = {"model", "version", "order_seed", *CallSettings.model_fields}
_PHRASES = {"suffix", "numbering", "explain", "yes_or_no", "quote", "letter", "option", "brief"}


@dataclass(frozen=True)
class Sharing:
    stories: bool = True  # with their questions, options, keys and the requests that quote them
    answers: bool = False  # people's own words
    details: tuple[str, ...] = ()  # the factors of single participants that go in, such as age


@dataclass
class Withheld(Chapter):
    """Its tables have codes in place of participants' ids and raters' names."""

    sharing: Sharing
    people: dict[object, str]  # shared by a study's tests, so that their rows can be joined
    raters: dict[Row, str]  # by kind and label; a machine is added when it is met

    @property
    def test(self) -> Test | None:
        return self.results.test

    @property
    def run_factors(self) -> dict[int, dict[str, Any]]:
        return self.results.run_factors

    @property
    def materials(self) -> Materials:
        whole = self.results.materials
        if not self.sharing.stories:
            return Materials("", whole.scheme_file, {})
        test_file = whole.test_file if self.sharing.answers else _authors_part(whole.test_file)
        return Materials(test_file, whole.scheme_file, whole.requests)

    def settings(self, run: RunFacts) -> dict[str, Any]:
        """Those of a model's run."""
        # A generation's instruction holds its definition and example stories.
        named = _PHRASES if self._is_generation else _PHRASES | {"instruction", "persona"}
        phrases = {
            language: {name: words[name] for name in words if self.sharing.stories or name in named}
            for language, words in run.settings.get("phrases", {}).items()
        }
        settings = {name: value for name, value in run.settings.items() if name in _SETTINGS}
        return settings | {"phrases": phrases}

    def label(self, sitting: SittingRecord) -> str:
        if sitting.kind == "model":
            return sitting.label
        code = self.people.setdefault(sitting.respondent, f"anon-{len(self.people) + 1:03}")
        return code + self._repeats.get(sitting.id, "")

    @cached_property
    def _repeats(self) -> dict[int, str]:
        """What tells one person's sittings in a run apart."""
        turns: Counter[object] = Counter()
        found = {}
        for sitting in self.dataset.all_sittings:
            turns[key := (sitting.respondent, sitting.run, sitting.language)] += 1
            if turns[key] > 1:
                found[sitting.id] = f" #{turns[key]}"
        return found

    def may_list(self, by: Sequence[str] = ()) -> bool:
        """Whether a table may say which of these groups each sitting is in."""
        return self._private_factors.isdisjoint(by or default_factors(self.dataset))

    def rows(self, table: str) -> Iterator[Row]:
        allowed = _COLUMNS | _COLUMNS_WITH_STORIES if self.sharing.stories else _COLUMNS
        at = {name: place for place, name in enumerate(TABLES[table].columns)}
        withheld = [place for name, place in at.items() if name not in allowed]
        for sitting, rows in self._by_sitting(table):
            label = sitting and self.label(sitting)
            may_quote = sitting and "response" in at and self._may_quote(sitting)
            for row in rows:
                if sitting and "factor" in at and self._is_private(sitting, row):
                    continue
                shared = list(row)
                for place in withheld:
                    shared[place] = ""
                if sitting:
                    shared[at["sitting"]] = label
                if may_quote and self._is_open(row[at["story_id"]], row[at["question_id"]]):
                    shared[at["response"]] = row[at["response"]]
                if "rater" in at:
                    shared[at["rater"]] = self._code(row[at["rater_kind"]], row[at["rater"]])
                yield tuple(shared)

    def _by_sitting(self, table: str) -> Iterator[tuple[SittingRecord | None, Iterable[Row]]]:
        columns, rows = TABLES[table].columns, self.results.rows(table)
        if "sitting" not in columns:
            yield None, rows
            return
        whose = itemgetter(*map(columns.index, ("run", "sitting", "language")))
        for key, own in groupby(rows, key=whose):
            if key in self._sittings:  # not one that arrived meanwhile
                yield self._sittings[key], own

    def _code(self, *rater: object) -> str:
        if rater not in self.raters:
            self.raters[rater] = rater_code(len(self.raters) + 1)
        return self.raters[rater]

    def _is_private(self, sitting: SittingRecord, row: Row) -> bool:
        factor = dict(zip(TABLES["factors"].columns, row, strict=True))
        is_ticked = factor["factor"] in self.sharing.details
        return sitting.kind != "model" and _is_own(self.results, factor) and not is_ticked

    def _may_quote(self, sitting: SittingRecord) -> bool:
        return sitting.kind == "model" or self.sharing.answers

    def _is_open(self, *question: object) -> bool:
        return self.sharing.stories or question in self._open

    @cached_property
    def _open(self) -> set[tuple[str, str]]:
        """The questions whose answers are neither one of their options nor a story."""
        if self._is_generation:
            return set()
        asked = list(records(self.results, "questions"))
        closed = {(q["story_id"], q["question_id"]) for q in asked if q["options"]}
        return {(q["story_id"], q["question_id"]) for q in asked if q["type"] != "line"} - closed

    @cached_property
    def _is_generation(self) -> bool:
        return any(run.settings.get("asking") == GENERATION for run in self.account.runs)

    @cached_property
    def _private_factors(self) -> set[str]:
        unticked = set(participant_details([self.results])) - set(self.sharing.details)
        unlisted = {name for sitting in self.dataset.all_sittings for name in sitting.demographics}
        return set(map(factor_name, unticked)) | unlisted

    @cached_property
    def _sittings(self) -> dict[Row, SittingRecord]:
        return {(s.run, s.label, s.language): s for s in self.dataset.all_sittings}


def rater_code(number: int) -> str:
    return f"rater-{number:03}"


def _authors_part(test_file: str) -> str:
    outline = Outline.model_validate(yaml.load(test_file, yaml.CSafeLoader))
    for question in (question for story in outline.stories for question in story.questions):
        for language, worded in question.wordings.items():
            question.wordings[language] = WordingOutline(**worded.model_dump(include=_OF_A_WORDING))
    return export_test(outline, "yaml").decode()


def _is_own(results: ResultsOfTest, factor: _Record) -> bool:
    """Whether a row of the table `factors` tells more than its run's factors do."""
    of_run = results.run_factors[factor["run"]]
    return factor["factor"] not in of_run or str(of_run[factor["factor"]]) != factor["value"]


def participant_details(all_results: Sequence[ResultsOfTest]) -> list[str]:
    """The factors that single participants carry."""
    return list(dict.fromkeys(name for results in all_results for name in _details(results)))


def _details(results: ResultsOfTest) -> list[str]:
    def read() -> list[str]:
        own = (one["factor"] for one in _factors_of_people(results) if _is_own(results, one))
        return list(dict.fromkeys(own))

    if not isinstance(results, SnapshotResults):
        return read()
    stored = results.stored
    return cached(("frozen details", stored.pk, stored.snapshot.at), stored.erased, read)


def _factors_of_people(results: ResultsOfTest) -> Iterator[_Record]:
    if isinstance(results, LiveResults):  # these are at hand without gathering its results
        sittings = Sitting.objects.visible().filter(run__test=results.test).order_by("run", "pk")
        for run, factors in sittings.exclude(run__source__kind="model").values_list(
            "run", "factors"
        ):
            for name, value in sorted(factors.items()):
                yield {"run": run, "factor": name, "value": str(value)}
    else:
        people = {s.run for s in results.dataset.all_sittings if s.kind != "model"}
        yield from (record for record in records(results, "factors") if record["run"] in people)
