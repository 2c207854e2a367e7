"""One test's results as plain data. Tables, figures and reports are all computed from it.

Snapshots store these classes as JSON, so a new field needs a default.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db import transaction

from runs.models import Question, Sitting, Source, Test, Wording
from runs.models.schemes import MAIN_SCALE, Criterion, Scale, Scheme
from runs.models.vocabulary import language_name
from runs.people import attributes_in
from runs.uploads.matches import are_copies, may_hold_copies, stated_temperature
from scoring.models import Exclusion, Instrument, OwnNorm
from scoring.models.results import ExclusionRule
from scoring.results.intake import intake_of
from scoring.results.labels.names import MODEL, SOURCE, UNLABELLED, ChosenLabels, labels_of
from scoring.results.versions import MODEL_VERSION, model_versions, own_factors
from scoring.scores.exclusion_rules import standing_rules
from scoring.scores.exclusions import left_out_sittings, standing_exclusions, uncounted_wordings
from scoring.scores.final import Reply, ScoredSitting, ScoredTest
from scoring.scores.totals import Asked, Part, Total, Totaller, scales_of, sittings_of, totals_of
from scoring.scores.versions import identity_of
from tomlab.core.cache import as_read
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record

LANGUAGE, KIND, RUN = "language", "kind of source", "run"

_Result = TypeVar("_Result")
_KINDS: dict[str, str] = {Source.Kind.MODEL: "Models", Source.Kind.PEOPLE: "People"}


_ATHERTON, _LAWSON = "Atherton & Cross, 2019", "Lawson et al., 2004"
_VETTER, _BARON_COHEN = "Vetter et al., 2013", "Baron-Cohen et al., 1999"


@dataclass(frozen=True)
class CountedQuestion:
    """A question that counts."""

    story: str
    code: str
    kind: str
    role: str
    type: str
    tags: dict[str, str]
    options: tuple[str, ...] = ()

    def is_in(self, scale: Scale) -> bool:
        return scale.select.includes(role=self.role, kind=self.kind, type=self.type, tags=self.tags)


@dataclass(eq=False)
class SittingRecord:
    id: int
    run: int
    label: str
    language: str
    kind: str  # of its source
    method: str  # of its run
    factors: dict[str, str]  # its person's, its run's and its own, with source and language
    at_temperature_zero: bool
    totals: dict[str, Total]
    replies: list[Reply]
    excluded_for: str = ""  # with the lead's own words, so only for the lab's pages
    # What is known of the person beyond this sitting's own factors. No bundle lists it.
    demographics: dict[str, str] = field(default_factory=dict)
    is_copy: bool = False  # uploaded, with the answers of every other in its run and language
    ground: str = ""  # of its exclusion: a key of `GROUNDS`, for the report
    rule: str = ""  # the one that excludes it
    person: int | None = None  # a model has none, nor has what an earlier version froze
    person_code: str = ""

    @property
    def is_deterministic(self) -> bool:
        """Whether it and its repetitions are one observation rather than several."""
        return self.at_temperature_zero or self.is_copy

    @property
    def source(self) -> str:
        return self.factors[SOURCE]

    @property
    def respondent(self) -> object:
        """Equal for one person's sittings, in any test. Old frozen results go by their labels."""
        return self.person or (self.source, self.label, self.method == "online" and self.run)


@dataclass(frozen=True)
class Norm:
    """A published result, in percent of the scale's maximum."""

    scale: str
    group: str
    citation: str
    percent: float
    n: int | None = None
    sd: float | None = None


@dataclass
class Dataset:
    name: str
    scheme: Scheme
    drop_failed_controls: bool
    items: dict[int, CountedQuestion]  # by the question's id, in the test's order
    wordings: dict[int, str]
    run_factors: list[str]
    exclusions: list[tuple[str, str]]  # of stories and questions: what, and the lead's why
    unblindings: list[str]
    norms: list[Norm]
    all_sittings: list[SittingRecord] = field(default_factory=list)
    modifications: dict[str, str] = field(default_factory=dict)  # an experiment's, with hypotheses
    former_wordings: list[int] = field(default_factory=list)  # answered, but no longer asked
    grounds: dict[str, str] = field(default_factory=dict)  # of `exclusions`, for the report
    erased: int = 0  # sittings taken out since it was frozen
    # What an earlier version froze keeps Wald's intervals for kappa, and uncut ones for means.
    has_symmetric_intervals: bool = True
    rules: list[str] = field(default_factory=list)  # by which sittings are excluded
    intake: dict[str, dict[str, int]] = field(default_factory=dict)  # by online source and stage
    labels: ChosenLabels = UNLABELLED
    tells_stories: bool = True  # a test that was made from a sheet may have only questions

    @cached_property
    def sittings(self) -> list[SittingRecord]:
        """Those that are not excluded."""
        return [sitting for sitting in self.all_sittings if not sitting.excluded_for]

    @cached_property
    def languages(self) -> set[str]:
        return {sitting.language for sitting in self.sittings}

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """The main scale, and each other that some sitting was asked anything of."""
        used = {name for sitting in self.sittings for name in sitting.totals} | {MAIN_SCALE}
        scales = scales_of(self.scheme, (item.tags for item in self.items.values()))
        return {scale.name: scale for scale in scales if scale.name in used}

    def scale(self, name: str) -> Scale:
        if name not in self.scales:
            raise InputError(
                f'"{self.name}" has no scale "{name}". Its scales are: {", ".join(self.scales)}.'
            )
        return self.scales[name]

    def criterion(self, scale: Scale) -> Criterion:
        criterion = self.scheme.criterion(scale.criterion)
        assert criterion
        return criterion

    def parts(
        self, sitting: SittingRecord, scale: Scale, only: set[str] | None = None
    ) -> dict[object, Part]:
        """What each story, by its code, adds to this sitting's total."""
        key = "parts", self._spelled(scale), self.drop_failed_controls
        parts = self.derived(sitting, key, lambda: self.totaller.parts(sitting.replies, [scale])[0])
        return parts if only is None else {s: part for s, part in parts.items() if s in only}

    def _spelled(self, scale: Scale) -> str:
        """Once for all sittings. While a scale is kept here, no other can get its id."""
        if id(scale) not in self._scales:
            self._scales[id(scale)] = scale, scale.model_dump_json()
        return self._scales[id(scale)][1]

    @cached_property
    def _scales(self) -> dict[int, tuple[Scale, str]]:
        return {}

    def derived(
        self, sitting: SittingRecord, key: Hashable, compute: Callable[[], _Result]
    ) -> _Result:
        """What follows from a sitting's replies and `key`. Live results keep it between pages."""
        if sitting.id not in self.scored:
            self.scored[sitting.id] = ScoredSitting(sitting.replies)
        return self.scored[sitting.id].derived(key, compute)

    @cached_property
    def scored(self) -> dict[int, ScoredSitting]:
        return {}

    @cached_property
    def totaller(self) -> Totaller:
        asked = {pk: Asked(i.story, i.kind, i.role, i.type, i.tags) for pk, i in self.items.items()}
        return Totaller(self.scheme, asked, drop_failed_controls=self.drop_failed_controls)


def gather(test: Test) -> Dataset:
    """The caller sees to blinding: see `Scope.results`."""
    scored = ScoredTest(test)
    setting = as_read(("setting", identity_of(test)), lambda: _Setting(test))
    exclusions = setting.exclusions
    uncounted = uncounted_wordings(test, exclusions, scored.wordings)
    unasked = {pk for pk, wording in scored.wordings.items() if not wording.is_current}
    for own in scored.sittings.values() if unasked else ():
        unasked.difference_update(reply.wording for reply in own.replies)
    wordings = {
        pk: w for pk, w in scored.wordings.items() if not (pk in uncounted or pk in unasked)
    }
    counted = {pk: own.counted(uncounted) for pk, own in scored.sittings.items()}
    replies = {pk: own.replies for pk, own in counted.items()}
    left_out = left_out_sittings(test, exclusions, scored)
    sittings = [s for s in setting.sittings if s.pk in counted]  # not one that has just arrived
    included = [s for s in sittings if s.pk not in left_out]
    totals = {s.pk: found for s, found in totals_of(test, included, scored, exclusions)}
    copies = _copies(included, replies)
    dataset = Dataset(
        name=test.name,
        scheme=test.scheme,
        drop_failed_controls=test.drop_failed_controls,
        items={wording.question_id: _item(wording) for wording in wordings.values()},
        wordings={pk: wording.text for pk, wording in wordings.items()},
        run_factors=setting.run_factors,
        exclusions=[(e.target, e.why) for e in exclusions if not e.sitting_id],
        grounds={e.target: e.ground for e in exclusions if not e.sitting_id},
        unblindings=[
            f"{lifted.user} lifted their blinding on {lifted.at.day} {lifted.at:%b %Y}, before "
            "the rating was settled."
            for lifted in test.unblindings.select_related("user").order_by("user", "up_to_round")
        ],
        norms=setting.norms,
        rules=setting.rules,
        intake=setting.intake,
        labels=setting.labels,
        has_symmetric_intervals=False,
        tells_stories=any(wording.story_text.text for wording in wordings.values()),
        modifications=test.experiment.hypotheses() if test.experiment else {},
        former_wordings=[pk for pk, wording in wordings.items() if not wording.is_current],
        all_sittings=[
            SittingRecord(
                **setting.facts[s.pk],
                **_why(left_out.get(s.pk)),
                totals=totals.get(s.pk, {}),
                replies=replies[s.pk],
                is_copy=s.pk in copies,
            )
            for s in sittings
        ],
    )
    dataset.scored.update(counted)
    return dataset


class _Setting:
    """What no score changes."""

    def __init__(self, test: Test) -> None:
        self.sittings, versions = sittings_of(test), model_versions(test)
        about, codes = attributes_in(test), dict(test.study.people.values_list("pk", "code"))
        self.facts = {s.pk: _facts(s, about.get(s.pk, {}), versions, codes) for s in self.sittings}
        runs = {sitting.run for sitting in self.sittings}
        self.run_factors = sorted({factor_name(name) for run in runs for name in run.all_factors})
        self.run_factors += [MODEL_VERSION] if versions else []
        self.rules = [rule.description for rule in standing_rules(test.study_id)]
        self.norms, self.intake = _norms_of(test), intake_of(test)
        self.labels, self.exclusions = labels_of(test.study_id), standing_exclusions(test)


def factor_name(given: str) -> str:
    """A lab's own factor keeps clear of those that every sitting has."""
    return f"{given} (as given)" if given in (SOURCE, LANGUAGE, KIND, RUN) else given


def sitting_factors(sitting: Sitting, versions: Mapping[int, str]) -> dict[str, str]:
    run, source = sitting.run, sitting.run.source
    factors = {SOURCE: source.label, LANGUAGE: language_name(sitting.language)}
    if source.kind == Source.Kind.MODEL:
        factors[MODEL] = source.label
    for name, value in sorted(own_factors(sitting, versions).items()):
        factors[factor_name(name)] = str(value)
    return factors | {KIND: _KINDS.get(source.kind, ""), RUN: str(run.pk)}


def _item(wording: Wording) -> CountedQuestion:
    question, story = wording.question, wording.question.story
    return CountedQuestion(
        story.code,
        question.code,
        story.kind,
        question.role,
        question.type,
        tags=question.all_tags,
        options=tuple(wording.options),
    )


def _facts(
    sitting: Sitting, about: dict[str, str], versions: Mapping[int, str], codes: Mapping[int, str]
) -> dict[str, Any]:
    """The fields of its record that follow from no answer."""
    run, source = sitting.run, sitting.run.source
    own = sitting_factors(sitting, versions)
    about = {factor_name(name): value for name, value in sorted(about.items())}
    demographics = {name: value for name, value in about.items() if name not in own}
    is_shuffled = run.settings.get("shuffle")  # then each repetition is sent something else
    return {
        "id": sitting.pk,
        "run": run.pk,
        "label": sitting.label,
        "language": sitting.language,
        "kind": source.kind,
        "method": run.method,
        "factors": own | demographics,
        "at_temperature_zero": source.kind != Source.Kind.PEOPLE
        and stated_temperature(run.factors | sitting.factors | run.settings) == 0
        and not is_shuffled,
        "demographics": demographics,
        "person": sitting.person_id,
        "person_code": codes.get(sitting.person_id or 0, ""),
    }


def _why(exclusion: Exclusion | ExclusionRule | None) -> dict[str, Any]:
    if isinstance(exclusion, ExclusionRule):
        return {"excluded_for": exclusion.why, "rule": exclusion.description}
    return {"excluded_for": exclusion.why, "ground": exclusion.ground} if exclusion else {}


def _copies(sittings: list[Sitting], replies: dict[int, list[Reply]]) -> set[int]:
    groups = defaultdict(list)
    for sitting in sittings:
        if may_hold_copies(sitting.run) and replies[sitting.pk]:
            groups[sitting.run_id, sitting.language].append(sitting)
    copies: set[int] = set()
    for group in groups.values():
        texts = {s.label: {reply.item: reply.text for reply in replies[s.pk]} for s in group}
        if are_copies(texts, group[0].run.source.kind):
            copies.update(sitting.pk for sitting in group)
    return copies


class Published(NamedTuple):
    title: str
    norms: tuple[Norm, ...]


# As Holl-Etten et al. and Shapira et al. quote them.
INSTRUMENTS = {
    "faux-pas-adult": Published(
        "Faux Pas Test, adult version",
        (
            Norm(MAIN_SCALE, "Neurotypical adults", _ATHERTON, 95, n=59),
            Norm(MAIN_SCALE, "Adults with subclinical autistic traits", _ATHERTON, 89, n=59),
        ),
    ),
    "faux-pas-child": Published(
        "Faux Pas Test, child version",
        (Norm(MAIN_SCALE, "Children aged 9 to 11", _BARON_COHEN, 82, sd=15.6),),
    ),
    "social-stories": Published(
        "Social Stories Questionnaire",
        (
            Norm(MAIN_SCALE, "Women", _LAWSON, 70, n=45),
            Norm(MAIN_SCALE, "Men", _LAWSON, 60, n=44),
            Norm(MAIN_SCALE, "Men with Asperger syndrome", _LAWSON, 50, n=18),
        ),
    ),
    "story-comprehension": Published(
        "Story Comprehension Test",
        (
            Norm(MAIN_SCALE, "Adults", _VETTER, 64, n=60),
            Norm(MAIN_SCALE, "Adolescents", _VETTER, 50, n=60),
            Norm("uncertainty", "People (approximate)", _VETTER, 6),
        ),
    ),
}


def instrument_of(test: Test) -> str:
    instrument = Instrument.objects.filter(test=test).first()
    return instrument.name if instrument else ""


def _norms_of(test: Test) -> list[Norm]:
    published = INSTRUMENTS.get(instrument_of(test))
    own = (Norm(n.scale, n.group, n.citation, n.percent, n.n, n.sd) for n in test.norms.all())
    return [*(published.norms if published else ()), *own]


def scale_labels(test: Test) -> dict[str, str]:
    questions = Question.objects.filter(story__test=test).select_related("story")
    return {s.name: s.label for s in scales_of(test.scheme, (q.all_tags for q in questions))}


@transaction.atomic
def name_instrument(test: Test, name: str, *, by: Actor) -> None:
    """Say which published instrument a test is, or with "" that it is none."""
    if name and name not in INSTRUMENTS:
        raise InputError(f'There is no instrument "{name}". Choose: {", ".join(INSTRUMENTS)}.')
    if name == instrument_of(test):
        return
    Instrument.objects.filter(test=test).delete()
    if name:
        Instrument.objects.create(test=test, name=name)
    record(by, "named a test's instrument", test.study, test=test.pk, instrument=name or "none")


@transaction.atomic
def add_norm(test: Test, norm: Norm, *, by: Actor) -> OwnNorm:
    """One with the same scale, group and citation is corrected."""
    if norm.scale not in (scales := scale_labels(test)):
        raise InputError(f'Scale: "{norm.scale}" is none of {", ".join(scales)}.')
    if not (0 <= norm.percent <= 100 and (norm.sd is None or 0 <= norm.sd <= 100)):
        raise InputError("Give the mean and SD in percent of the maximum, from 0 to 100.")
    fields = asdict(norm)
    which = {name: fields.pop(name) for name in ("scale", "group", "citation")}
    stored, _ = test.norms.update_or_create(**which, defaults=fields)
    record(by, "added a norm", test.study, test=test.pk, norm=stored.pk)
    return stored


@transaction.atomic
def remove_norm(norm: OwnNorm, *, by: Actor) -> None:
    record(by, "removed a norm", norm.test.study, test=norm.test_id, norm=norm.pk)
    norm.delete()
