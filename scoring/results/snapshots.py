"""A test's results as they are now or in a snapshot, and the scope that chooses between them."""

import hashlib
import zlib
from argparse import ArgumentParser
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property, partial
from typing import Any, Protocol, cast

import yaml
from django.db.models import BinaryField, Count, Max
from django.db.models.functions import Length, Substr
from django.shortcuts import get_object_or_404
from pydantic import TypeAdapter

from runs.definitions.files import export_test, scheme_as_yaml
from runs.definitions.outlines import outline_of
from runs.definitions.tests import find_test
from runs.llm.transcripts import first_requests
from runs.models import Response, Sitting, Test, Upload
from scoring.blinding.leads import note_shown, show_results
from scoring.models import (
    Decision,
    Exclusion,
    FrozenSitting,
    FrozenTest,
    Recheck,
    Sighting,
    Snapshot,
    Submission,
)
from scoring.models.results import ExclusionRule
from scoring.rating.deals import require_whole_rounds
from scoring.results.dataset import Dataset, SittingRecord, gather
from scoring.results.designs import Design
from scoring.results.tables import TABLES, Row
from scoring.scores.final import Reply, ScoredSitting, sittings_in_memory
from scoring.scores.rules import shared
from tomlab.core.cache import at_once, cached_parts
from tomlab.core.precedence import giving_way
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study
from tomlab.labs.studies import find_study
from tomlab.stats.agreement import Kappa

SITTING_TABLES = ("totals", "scores", "ratings", "responses", "factors")
# A card's rows are frozen with each sitting that it stands for, so they go with the last of these.
CARD_TABLES = ("decisions", "rating-history")
FROZEN_TABLES = (*SITTING_TABLES, *CARD_TABLES, "questions")

LONGEST_NAME = 100


@dataclass(frozen=True)
class RunFacts:
    id: int
    source: str
    method: str
    settings: dict[str, Any]
    factors: dict[str, Any]
    first_day: date
    last_day: date
    served_as: list[str]
    in_force: str = ""  # where that is not what the settings suggest


@dataclass(frozen=True)
class Reliability:
    criterion: str
    label: str
    controls: bool
    kappa: Kappa
    by_response: Kappa
    weighted: dict[str, Kappa]
    gwet_ac1: Kappa | None = None
    by_card: Kappa | None = None  # only an earlier version kept this apart from `kappa`

    @property
    def reported(self) -> Kappa:
        return self.by_card if self.by_card and self.by_card.interval else self.kappa


@dataclass(frozen=True)
class PlanFacts:
    """The study's fixed analysis plan."""

    day: date
    text: str
    circumstances: str
    after_looking: bool
    tests: list[str]  # that have planned analyses
    changes: list[str]  # since it was fixed

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


@dataclass(frozen=True)
class Account:
    """What a report says beside the numbers. `scoring.report` makes it; a snapshot keeps it."""

    provenance: str
    runs: list[RunFacts]
    scoring_sentences: list[str]
    reliabilities: list[Reliability]
    designs: list[Design]
    planned: list[Design] = field(default_factory=list)  # among `designs`
    plan: PlanFacts | None = None


@dataclass(frozen=True)
class Materials:
    test_file: str
    scheme_file: str
    requests: dict[int, str]  # by run: those of its first repetition, a line of JSON each


class ResultsOfTest(Protocol):
    """One test's results, live or from a snapshot."""

    @property
    def test(self) -> Test | None: ...  # None if it was deleted after it was frozen

    @property
    def dataset(self) -> Dataset: ...

    @property
    def materials(self) -> Materials: ...

    @property
    def run_factors(self) -> dict[int, dict[str, Any]]: ...  # by run

    def rows(self, table: str) -> Iterator[Row]:
        """Those of one of `TABLES`."""


@dataclass
class LiveResults:
    test: Test

    @cached_property
    def dataset(self) -> Dataset:
        test = self.test
        name = "dataset", test.pk, test.scheme.model_dump_json(), test.drop_failed_controls
        return at_once(name, partial(gather, test))

    @cached_property
    def materials(self) -> Materials:
        test_file = export_test(outline_of(self.test), "yaml").decode()
        return Materials(
            test_file, scheme_as_yaml(self.test.full_scheme), first_requests(self.test)
        )

    @cached_property
    def run_factors(self) -> dict[int, dict[str, Any]]:
        return {run.pk: run.all_factors for run in self.test.runs.select_related("condition")}

    def rows(self, table: str) -> Iterator[Row]:
        return TABLES[table].rows(self.test)


@dataclass
class PackedTest:
    dataset: Dataset  # without its sittings
    account: Account
    materials: Materials
    columns: dict[str, tuple[str, ...]]
    questions: list[tuple[Any, ...]]


@dataclass
class PackedSitting:
    record: SittingRecord
    rows: dict[str, list[tuple[Any, ...]]]  # those of `CARD_TABLES` begin with their number


@dataclass
class _PackedRows:
    rows: dict[str, list[tuple[Any, ...]]]  # a `PackedSitting` without its record


class _Thawed(ScoredSitting):
    """Of its rows, it keeps only what pages ask of every sitting."""

    def __init__(self, packed: PackedSitting, live: Mapping[int, ScoredSitting]) -> None:
        self.record = record = packed.record
        same = {r.wording: r for r in live[record.id].replies} if record.id in live else {}
        record.replies = [
            twin
            if (twin := same.get(r.wording)) is not None and twin == r
            else Reply(*r[:-1], shared(*r.scores.items()))
            for r in record.replies
        ]
        super().__init__(record.replies)
        self.sizes = {table: len(rows) for table, rows in packed.rows.items()}
        self.factors = packed.rows.get("factors", [])


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def pack(content: PackedTest | PackedSitting) -> bytes:
    return zlib.compress(_adapter(cast(Any, type(content))).dump_json(content))


def unpack(kind: Any, packed: bytes | memoryview) -> Any:
    return _adapter(kind).validate_json(zlib.decompress(packed))


@dataclass
class SnapshotResults:
    stored: FrozenTest

    @property
    def test(self) -> Test | None:
        return self.stored.test

    @cached_property
    def shown_test(self) -> Test:
        """Its test or, if that was deleted, a stand-in that pages can name and link to."""
        if self.test:
            return self.test
        dataset, experiment = self._head.dataset, None
        if dataset.modifications:
            experiment = yaml.safe_load(self.materials.test_file)["experiment"]
        return Test(
            pk=self.stored.original_test_id,
            name=dataset.name,
            scheme_definition=dataset.scheme.model_dump(mode="json"),
            experiment_definition=experiment,
        )

    @cached_property
    def dataset(self) -> Dataset:
        thawed = self._thawed.values()
        records = [one.record for one in thawed]
        dataset = replace(self._head.dataset, all_sittings=records, erased=self.stored.erased)
        dataset.scored.update((one.record.id, one) for one in thawed)
        return dataset

    @cached_property
    def _thawed(self) -> dict[int, _Thawed]:
        # An erasure may rewrite one. zlib ends with a checksum of what it packed.
        ending = Substr("packed", Length("packed") - 3, output_field=BinaryField())
        versions = dict(self.stored.sittings.values_list("pk", ending))
        name = "frozen", self.stored.pk, self.stored.snapshot.at
        return cached_parts(name, versions, self._thaw)

    def _thaw(self, due: list[int]) -> dict[int, "_Thawed"]:
        rows = self.stored.sittings.filter(pk__range=(min(due), max(due)))
        packs = rows.values_list("pk", "packed").iterator(100)
        live = sittings_in_memory(self.test) if self.test else {}
        return {
            pk: _Thawed(unpack(PackedSitting, packed), live) for pk, packed in giving_way(packs)
        }

    @property
    def account(self) -> Account:
        return self._head.account

    @property
    def materials(self) -> Materials:
        return self._head.materials

    @cached_property
    def run_factors(self) -> dict[int, dict[str, Any]]:
        return {run.id: run.factors for run in self.account.runs}

    def rows(self, table: str, sittings: Collection[int] | None = None) -> Iterator[Row]:
        """Of one of `SITTING_TABLES`, the rows of some frozen sittings can be had."""
        arranged = self._arranged(table)
        if table == "questions":
            return map(arranged, self._head.questions)
        rows = (row for _, own in self._stored_rows(table, sittings) for row in own)
        if table == "factors" and sittings is None:
            rows = (row for one in self._thawed.values() for row in one.factors)
        if table in CARD_TABLES:
            numbered = {cast(int, row[0]): row[1:] for row in rows}
            rows = (numbered[number] for number in sorted(numbered))
        return map(arranged, rows)

    def sizes(self, table: str) -> dict[int, int]:
        """How many rows each frozen sitting has."""
        return {pk: one.sizes.get(table, 0) for pk, one in self._thawed.items()}

    def by_sitting(self, table: str) -> Iterator[tuple[int, Iterator[Row]]]:
        arranged = self._arranged(table)
        return ((pk, map(arranged, own)) for pk, own in self._stored_rows(table))

    def _arranged(self, table: str) -> Callable[[Row], Row]:
        """By name, since a later version of tomlab may have more columns."""
        if table not in self._head.columns:
            raise InputError(f'Frozen results do not hold the table "{table}".')
        if (then := self._head.columns[table]) == TABLES[table].columns:
            return tuple
        places = [then.index(name) if name in then else None for name in TABLES[table].columns]
        return lambda row: tuple(None if at is None else row[at] for at in places)

    @cached_property
    def _head(self) -> PackedTest:
        head: PackedTest = unpack(PackedTest, self.stored.packed)
        return head

    def _stored_rows(
        self, table: str, some: Collection[int] | None = None
    ) -> Iterator[tuple[int, list[Row]]]:
        stored = self.stored.sittings if some is None else self.stored.sittings.filter(pk__in=some)
        for pk, packed in stored.values_list("pk", "packed").iterator(100):
            yield pk, unpack(_PackedRows, packed).rows.get(table, [])


@dataclass(frozen=True)
class Scope:
    """Which results are meant: a study's or one test's, as they are or as they were frozen."""

    study: Study
    test: Test | None = None
    snapshot: Snapshot | None = None

    def tests(self) -> list[Test]:
        """Those that it can be narrowed to. Frozen results keep tests that were deleted since."""
        if self.snapshot:
            return [
                SnapshotResults(one).shown_test
                for one in self.snapshot.tests.select_related("test")
            ]
        return list(self.study.tests.all())

    def results(self, *, by: Actor, shows_sources: bool = True) -> list[ResultsOfTest]:
        found: list[ResultsOfTest]
        if self.snapshot:
            stored = self.snapshot.tests.select_related("test__generation")
            chosen = stored.filter(original_test_id=self.test.pk) if self.test else stored
            found = [SnapshotResults(one) for one in chosen]
            if not found:
                raise InputError(
                    f'"{self.snapshot}" was frozen before "{self.test}" had responses.'
                )
        else:
            require_whole_rounds(self.study)
            tests = [self.test] if self.test else self.study.tests.select_related("generation")
            found = [LiveResults(test) for test in tests]
        if shows_sources:
            show_results(*(results.test for results in found if results.test), by=by)
        return found

    def note_answers_shown(self, *, with_scores: bool = True, by: Actor) -> None:
        """Call it once all its answers have been handed over beside their source."""
        sittings = Sitting.objects.filter(run__test__study=self.study)
        if self.test:
            sittings = sittings.filter(run__test=self.test.pk)
        if self.snapshot:
            held = FrozenSitting.objects.filter(frozen_test__snapshot=self.snapshot)
            sittings = sittings.filter(pk__in=held.values("sitting_id"))
        note_shown(by.user, sittings, Sighting.What.SOURCE)
        if with_scores:
            note_shown(by.user, sittings, Sighting.What.SCORES)

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """For reading results several times over. A transaction would keep raters from saving."""
        before = self.state()
        yield
        if self.state() != before:
            raise ConflictError(
                "Answers or ratings changed while the results were being read, so their parts "
                "might not match. Try again when nobody is answering or rating."
            )

    def state(self) -> list[object]:
        """It differs once an answer, a rating, a decision or an exclusion does."""
        if self.snapshot:
            return list(self.snapshot.tests.values_list("erased"))
        tests = [self.test] if self.test else self.study.tests.all()
        responses = Response.objects.visible().filter(sitting__run__test__in=tests)
        counted = (
            Submission.objects.filter(assignment__card__test__in=tests),
            Decision.objects.filter(slot__card__test__in=tests),
            Recheck.objects.filter(test__in=tests, value__isnull=False),
            Upload.objects.filter(test__in=tests, state=Upload.State.STORED),
            Exclusion.objects.filter(test__in=tests, lifted_at=None),
            ExclusionRule.objects.filter(study=self.study, lifted_at=None),
            self.study.people.all(),
        )
        statuses = responses.values_list("status").annotate(Count("pk")).order_by("status")
        return [*(rows.aggregate(Count("pk"), Max("pk")) for rows in counted), *statuses]


def thaw(snapshot: Snapshot) -> None:
    """So that its first page need not."""
    for stored in snapshot.tests.all():
        SnapshotResults(stored).sizes("totals")


def snapshot_scope(snapshot: Snapshot, test_id: int | None) -> Scope:
    if test_id is None:
        return Scope(snapshot.study, None, snapshot)
    stored = get_object_or_404(snapshot.tests, original_test_id=test_id)
    return Scope(snapshot.study, SnapshotResults(stored).shown_test, snapshot)


def _find_snapshot(study: Study, name: str) -> Snapshot:
    snapshots = {snapshot.name: snapshot for snapshot in study.snapshots.all()}
    if name not in snapshots:
        known = f"Its names are: {', '.join(snapshots)}." if snapshots else "It has none."
        raise InputError(f'The study has no results frozen as "{name}". {known}')
    return snapshots[name]


def add_scope_options(parser: ArgumentParser) -> None:
    parser.add_argument("--study", required=True)
    parser.add_argument("--test", help="default: all of the study's tests")
    parser.add_argument("--frozen", metavar="NAME", help="use the results frozen under this name")


def named_scope(options: Mapping[str, Any]) -> Scope:
    study = find_study(options["study"])
    snapshot = _find_snapshot(study, options["frozen"]) if options["frozen"] else None
    if not (name := options["test"]):
        return Scope(study, None, snapshot)
    test = next((one for one in Scope(study, None, snapshot).tests() if one.name == name), None)
    return Scope(study, test or find_test(study, name), snapshot)
