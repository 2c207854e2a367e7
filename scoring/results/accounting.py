"""What a report says beside the numbers: how answers were got and scored, and the materials."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Max, Min
from django.utils import timezone

from runs.definitions.exporting import export_test, scheme_as_yaml
from runs.definitions.outlining import outline_of
from runs.models import Call, Run, Sitting, Test
from scoring.agreement.counting import agreement_of
from scoring.assist.machines.methods import machine_sentences
from scoring.assist.methods import scoring_sentences
from scoring.generation.methods import split_sentences
from scoring.results.analysis.designs import Design
from tomlab.stats.agreement import Kappa

# Each adds sentences on scoring to the methods paragraph. They must name no participant.
SCORING_SENTENCES: list[Callable[[Test], list[str]]] = [
    split_sentences,
    scoring_sentences,
    machine_sentences,
]

_OF_THE_LAB = ("address", "connection")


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
class Account:
    provenance: str
    runs: list[RunFacts]
    scoring_sentences: list[str]
    reliabilities: list[Reliability]
    designs: list[Design]


@dataclass(frozen=True)
class Materials:
    test_file: str
    scheme_file: str
    requests: dict[int, str]  # by run: those of its first repetition, a line of JSON each


def account_of(test: Test) -> Account:
    return Account(
        provenance=test.provenance,
        runs=_runs(test),
        scoring_sentences=[sentence for write in SCORING_SENTENCES for sentence in write(test)],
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
    )


def materials_of(test: Test) -> Materials:
    calls = Call.objects.filter(sitting__run__test=test, sitting__label="1", failure="")
    requests: dict[int, str] = defaultdict(str)
    for run, request in calls.order_by("sitting", "wording").values_list("sitting__run", "request"):
        requests[run] += json.dumps(request, ensure_ascii=False) + "\n"
    return Materials(
        export_test(outline_of(test), "yaml").decode(),
        scheme_as_yaml(test.full_scheme),
        dict(requests),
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
    return [
        _facts(run, times[run.pk] or [run.created_at], sorted(served[run.pk] - {""}))
        for run in test.runs.select_related("source")
    ]


def _facts(run: Run, times: list[datetime], served_as: list[str]) -> RunFacts:
    settings = {name: value for name, value in run.settings.items() if name not in _OF_THE_LAB}
    first, last = (timezone.localdate(moment) for moment in (min(times), max(times)))
    return RunFacts(
        run.pk, run.source.label, run.method, settings, run.factors, first, last, served_as
    )
