"""Uploaded repetitions that are copies of each other, as a model's are at temperature 0."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from runs.definitions.models import Test
from runs.responses import Response, Run, Source
from runs.uploads.choices import Choices
from runs.uploads.comparing import uploaded_runs
from runs.uploads.sittings import Incoming
from tomlab.tables import parse_number

Answers = Mapping[int, str]  # a sitting's texts, by the question's id


def are_copies(sittings: Iterable[Answers]) -> bool:
    """Whether two or more have answers, and none says anything but what the fullest one says."""
    written = ({q: text.strip() for q, text in one.items() if text} for one in sittings)
    answered = [one for one in written if one]
    fullest = max(answered, key=len, default={})
    return len(answered) > 1 and all(one.items() <= fullest.items() for one in answered)


def may_hold_copies(run: Run) -> bool:
    is_people = run.source.kind == Source.Kind.PEOPLE
    return run.method == Run.Method.UPLOAD and not (is_people or run.counts_identical_singly)


def stated_temperature(factors: Mapping[str, object]) -> float | None:
    stated = {name.casefold(): value for name, value in factors.items()}
    return parse_number(str(stated.get("temperature")))


def sources_with_copies(
    test: Test, new: list[Incoming], choices: Choices, people: Collection[str]
) -> list[str]:
    """Those to ask about: in some language, their new and stored sittings are all copies."""
    settled = {*people, *test.study.sources.filter(kind="people").values_list("label", flat=True)}
    runs = [r for r in uploaded_runs(test).select_related("source") if r.factors == choices.factors]
    settled |= {run.source.label for run in runs if not may_hold_copies(run)}
    groups: dict[tuple[str, str], list[Answers]] = defaultdict(list)
    for one in new:
        if one.key.source not in settled and stated_temperature(choices.factors | one.factors) != 0:
            groups[one.key[:2]].append({item.pk: text for item, (text, _) in one.responses.items()})
    found = [
        source
        for (source, language), own in groups.items()
        if len(own) == 1 or are_copies(own)  # or else there is no need to read the stored ones
        if are_copies([*own, *_stored(runs, source, language)])
    ]
    return list(dict.fromkeys(found))


def _stored(runs: list[Run], source: str, language: str) -> Iterable[Answers]:
    own = [run for run in runs if run.source.label == source]
    responses = Response.objects.visible().filter(sitting__run__in=own, sitting__language=language)
    sittings: dict[int, dict[int, str]] = defaultdict(dict)
    for sitting, question, text in responses.values_list("sitting", "wording__question", "text"):
        sittings[sitting][question] = text
    return sittings.values()
