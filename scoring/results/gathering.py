"""Reading a test's results from the database into a `Dataset`."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from runs.definitions.vocabulary import language_name
from runs.definitions.wordings import wordings_of
from runs.models import Sitting, Source, Test, Wording
from runs.portal.models import Participant
from runs.uploads.repetitions import are_copies, may_hold_copies, stated_temperature
from scoring.rating.models import Unblinding
from scoring.results.dataset import KIND, LANGUAGE, RUN, SOURCE, Dataset, Item, Reply, SittingRecord
from scoring.results.excluding import excluded_stories, standing_exclusions
from scoring.results.models import Exclusion
from scoring.results.norms import norms_of
from scoring.results.scores import scored_responses
from scoring.results.totalling import Total
from scoring.results.totals import sitting_totals, sittings_of
from tomlab.together import rows_per

_KINDS: dict[str, str] = {Source.Kind.MODEL: "Models", Source.Kind.PEOPLE: "People"}


def gather(test: Test) -> Dataset:
    """The caller sees to blinding: see `editions`."""
    exclusions = standing_exclusions(test)
    stories, questions = excluded_stories(test, exclusions), {e.question_id for e in exclusions}
    scored = scored_responses(test)
    answered = {response.wording.pk for response in scored}
    wordings = {
        pk: wording
        for pk, wording in wordings_of(test).items()
        if (wording.is_current or pk in answered)
        and wording.question_id not in questions
        and wording.question.story_id not in stories
    }
    replies = defaultdict(list)
    for _, sitting_id, wording, text, status, scores in scored:
        if scores and wording.pk in wordings:
            replies[sitting_id].append(Reply(wording.question_id, wording.pk, text, status, scores))
    left_out = {exclusion.sitting_id: exclusion for exclusion in exclusions}
    totals = {sitting.pk: found for sitting, found in sitting_totals(test, scored)}
    sittings = [s for s in sittings_of(test) if s.pk in totals or s.pk in left_out]
    about = dict(_about_participants(test))
    copies = _copies([s for s in sittings if s.pk not in left_out], replies)
    return Dataset(
        name=test.name,
        scheme=test.scheme,
        drop_failed_controls=test.drop_failed_controls,
        items={wording.question_id: _item(wording) for wording in wordings.values()},
        wordings={pk: wording.text for pk, wording in wordings.items()},
        run_factors=sorted({factor_name(name) for s in sittings for name in s.run.factors}),
        exclusions=[(e.target, e.why) for e in exclusions if not e.sitting_id],
        grounds={e.target: e.ground for e in exclusions if not e.sitting_id},
        unblindings=[
            f"{lifted.user} lifted their blinding on {lifted.at.day} {lifted.at:%b %Y}, before "
            "the rating was settled."
            for lifted in _unblindings(test)
        ],
        norms=norms_of(test),
        has_symmetric_intervals=False,
        modifications=test.experiment.hypotheses() if test.experiment else {},
        former_wordings=[pk for pk, wording in wordings.items() if not wording.is_current],
        all_sittings=[
            _record(
                s,
                totals.get(s.pk, {}),
                replies[s.pk],
                left_out.get(s.pk),
                about.get(s.pk, {}),
                s.pk in copies,
            )
            for s in sittings
        ],
    )


@rows_per("portal__run__test")
def _about_participants() -> QuerySet[Participant, tuple[Any, dict[str, str]]]:
    return Participant.objects.values_list("sitting", "about")


@rows_per("test")
def _unblindings() -> QuerySet[Unblinding]:
    return Unblinding.objects.select_related("user").order_by("user", "up_to_round")


def factor_name(given: str) -> str:
    """A lab's own factor keeps clear of those that every sitting has."""
    return f"{given} (as given)" if given in (SOURCE, LANGUAGE, KIND, RUN) else given


def sitting_factors(sitting: Sitting) -> dict[str, str]:
    run, source = sitting.run, sitting.run.source
    factors = {SOURCE: source.label, LANGUAGE: language_name(sitting.language)}
    if source.kind == Source.Kind.MODEL:
        factors["model"] = source.label
    for name, value in sorted((run.factors | sitting.factors).items()):
        factors[factor_name(name)] = str(value)
    return factors | {KIND: _KINDS.get(source.kind, ""), RUN: str(run.pk)}


def _item(wording: Wording) -> Item:
    question, story = wording.question, wording.question.story
    return Item(
        *(story.code, question.code, story.kind, question.role, question.type),
        tags=question.all_tags,
        options=tuple(wording.options),
    )


def _record(
    sitting: Sitting,
    totals: dict[str, Total],
    replies: list[Reply],
    exclusion: Exclusion | None,
    about: dict[str, str],
    is_copy: bool,
) -> SittingRecord:
    run, source = sitting.run, sitting.run.source
    temperature = stated_temperature(run.factors | sitting.factors | run.settings)
    return SittingRecord(
        id=sitting.pk,
        run=run.pk,
        label=sitting.label,
        language=sitting.language,
        kind=source.kind,
        method=run.method,
        factors=sitting_factors(sitting),
        at_temperature_zero=source.kind != Source.Kind.PEOPLE and temperature == 0,
        totals=totals,
        replies=replies,
        excluded_for=exclusion.why if exclusion else "",
        ground=exclusion.ground if exclusion else "",
        demographics={name: about[name] for name in ("age", "gender") if name in about},
        is_copy=is_copy,
    )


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
