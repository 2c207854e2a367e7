"""What a report says beside the numbers, and freezing both under a name."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice
from typing import Any

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from runs.llm.providers import in_force
from runs.models import Call, Run, Sitting, Test
from scoring.agreement.kappa import agreement_of
from scoring.models import Decision, Holding, Slot, Snapshot
from scoring.report.frozen_rows import name_taken, store_snapshot
from scoring.report.methods.machines import scoring_sentences
from scoring.report.methods.paragraphs import methods_paragraphs
from scoring.results.comparisons import planned_designs
from scoring.results.dataset import Dataset
from scoring.results.designs import Design
from scoring.results.plan.record import plan_facts
from scoring.results.snapshots import (
    CARD_TABLES,
    FROZEN_TABLES,
    LONGEST_NAME,
    SITTING_TABLES,
    Account,
    LiveResults,
    PackedSitting,
    PackedTest,
    Reliability,
    ResultsOfTest,
    RunFacts,
    Scope,
    SnapshotResults,
    pack,
)
from scoring.results.tables import SITTING_COLUMNS, TABLES, Row
from tomlab.core.database import batches
from tomlab.core.precedence import giving_way
from tomlab.errors import InputError
from tomlab.jobs.progress import Progress, unheard
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

_OF_THE_LAB = ("address", "connection")
_ROWS_AT_ONCE = 50_000

_RUN_BY_RUN = ("totals", "factors")  # small; the others come in the order of the sittings' ids
_WHOSE = slice(SITTING_COLUMNS.index("run"), SITTING_COLUMNS.index("language") + 1)


@dataclass
class Chapter:
    """One test's part of a report: its results, and their account."""

    results: ResultsOfTest

    @property
    def dataset(self) -> Dataset:
        return self.results.dataset

    @cached_property
    def account(self) -> Account:
        if isinstance(self.results, SnapshotResults):
            return self.results.account
        assert self.results.test
        return account_of(self.results.test)

    @property
    def methods(self) -> list[str]:
        return methods_paragraphs(self.dataset, self.account)


def chapters_of(scope: Scope, *, by: Actor) -> list[Chapter]:
    """One for each test that has responses."""
    if found := [Chapter(one) for one in scope.results(by=by) if one.dataset.all_sittings]:
        return found
    raise InputError(f'"{scope.test or scope.study}" has no responses yet, so it has no results.')


def account_of(test: Test) -> Account:
    return Account(
        provenance=test.provenance,
        runs=_runs(test),
        scoring_sentences=scoring_sentences(test),
        reliabilities=[
            Reliability(
                a.criterion.name,
                a.criterion.label,
                a.controls,
                a.kappa,
                a.kappa_by_response,
                a.weighted,
                a.gwet_ac1,
            )
            for a in agreement_of(test)
        ],
        designs=[Design.model_validate(saved.design) for saved in test.comparisons.all()],
        planned=planned_designs(LiveResults(test)),
        plan=plan_facts(test.study),
    )


def _runs(test: Test) -> list[RunFacts]:
    calls = Call.objects.filter(sitting__run__test=test, failure="").order_by()
    times: dict[int, list[datetime]] = defaultdict(list)
    served = defaultdict(set)
    by_model = calls.values_list("sitting__run", "served_model")
    for run, model, *ends in by_model.annotate(Min("ended_at"), Max("ended_at")):
        times[run] += ends
        served[run].add(model)
    online = Sitting.objects.filter(run__test=test).order_by().values_list("run")
    for run, *ends in online.annotate(Min("participant__started_at"), Max("participant__seen_at")):
        times[run] += filter(None, ends)
    first_here = calls.filter(address="").values("sitting__run").annotate(first=Min("pk"))
    samples = Call.objects.filter(pk__in=first_here.values("first"))
    replies = dict(samples.values_list("sitting__run", "raw_reply"))
    return [
        replace(
            _facts(run, times[run.pk] or [run.created_at], sorted(served[run.pk] - {""})),
            in_force=in_force(run.settings, replies.get(run.pk, "")),
        )
        for run in test.runs.select_related("source", "condition")
    ]


def _facts(run: Run, times: list[datetime], served_as: list[str]) -> RunFacts:
    settings = {name: value for name, value in run.settings.items() if name not in _OF_THE_LAB}
    first, last = (timezone.localdate(moment) for moment in (min(times), max(times)))
    return RunFacts(
        run.pk, run.source.label, run.method, settings, run.all_factors, first, last, served_as
    )


def checked_name(study: Study, name: str) -> str:
    """For a new snapshot."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise InputError(
            f"Name: give one of up to {LONGEST_NAME} characters, such as Submission 1."
        )
    if study.snapshots.filter(name=name).exists():
        raise name_taken(name)
    return name


def freeze(scope: Scope, name: str, *, progress: Progress = unheard, by: Actor) -> Snapshot:
    study, name = scope.study, checked_name(scope.study, name)
    with scope.held_still():
        parts: list[Any] = []
        chapters = chapters_of(scope, by=by)
        for one in chapters:
            progress(f"Freezing “{one.dataset.name}”", len(parts), len(chapters))
            parts.append((one.results.test, _head(one), _sittings(one.results)))
    progress("Storing it", len(parts), len(parts))
    return store_snapshot(study, name, parts, by=by)


@transaction.atomic
def delete_snapshot(snapshot: Snapshot, *, by: Actor) -> None:
    record(by, "deleted frozen results", snapshot.study, snapshot=snapshot.pk)
    snapshot.delete()


def _head(chapter: Chapter) -> bytes:
    results = chapter.results
    columns = {table: TABLES[table].columns for table in FROZEN_TABLES}
    bare, questions = replace(results.dataset, all_sittings=[]), list(results.rows("questions"))
    return pack(PackedTest(bare, chapter.account, results.materials, columns, questions))


def _sittings(results: ResultsOfTest) -> dict[int, bytes]:
    """One at a time, so that the large tables are never in memory."""
    records = sorted(results.dataset.all_sittings, key=lambda sitting: sitting.id)
    ids: dict[Row, int] = {(s.run, s.label, s.language): s.id for s in records}
    rows: dict[int, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    parked = _parked_card_rows(results)
    streams = {
        table: groupby(results.rows(table), lambda row: ids.get(row[_WHOSE], 0))
        for table in SITTING_TABLES
    }
    reached, packs = dict.fromkeys(streams, 0), {}
    for one in giving_way(records):
        for part in parked.pop(one.id, ()):
            for table, row in pickle.loads(zlib.decompress(part)):
                rows[one.id][table].append(row)
        for table, stream in streams.items():
            while reached[table] < one.id or table in _RUN_BY_RUN:
                if (group := next(stream, None)) is None:
                    break
                reached[table] = group[0]
                rows[group[0]][table] += group[1]
        packs[one.id] = pack(PackedSitting(one, rows.pop(one.id, {})))
    return packs


def _parked_card_rows(results: ResultsOfTest) -> dict[int, list[bytes]]:
    """By sitting. They come in no such order, and as they are they would take hundreds of MB."""
    parked = defaultdict(list)
    for batch in batches(giving_way(_card_rows(results)), _ROWS_AT_ONCE):
        own = defaultdict(list)
        for table, row, sittings in batch:
            for sitting in sittings:
                own[sitting].append((table, row))
        for sitting, rows in giving_way(own.items()):
            parked[sitting].append(zlib.compress(pickle.dumps(rows), level=1))
    return parked


def _card_rows(results: ResultsOfTest) -> Iterator[tuple[str, Row, set[int]]]:
    """Each row with its number before it, and the sittings whose answers it is about."""
    assert results.test
    cards = dict(Slot.objects.filter(card__test=results.test).values_list("pk", "card"))
    sittings = _sittings_by_card(results.test)
    imported = Decision.objects.filter(
        slot__card__test=results.test, slot__card__response__isnull=False
    )
    owners = iter(imported.values_list("slot__card__response__sitting", flat=True))
    for table in CARD_TABLES:
        place = TABLES[table].columns.index("answer_id" if table == "decisions" else "card")
        for number, row in enumerate(results.rows(table)):
            named: Any = row[place]
            card, is_from_file = cards.get(named, 0) if table == "decisions" else named, not named
            yield table, (number, *row), set(islice(owners, 1)) if is_from_file else sittings[card]


def _sittings_by_card(test: Test) -> dict[int, set[int]]:
    sittings = defaultdict(set)
    holdings = Holding.objects.filter(slot__card__test=test)
    for card, sitting in holdings.values_list("slot__card", "response__sitting"):
        sittings[card].add(sitting)
    # A card that was rated afresh has passed its responses on. The latest cards come first.
    replaced = Slot.objects.filter(card__test=test, successor__isnull=False).order_by("-card")
    for card, successor in replaced.values_list("card", "successor__card"):
        sittings[card] |= sittings[successor]
    for card, sitting in test.cards.exclude(response=None).values_list("pk", "response__sitting"):
        sittings[card] = {sitting}
    return sittings
