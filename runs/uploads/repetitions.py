"""Uploaded repetitions that are copies of each other, as a model's are at temperature 0."""

from collections import defaultdict
from collections.abc import Mapping

from runs.definitions.models import Test
from runs.responses import Response, Run, Source
from runs.uploads.choices import Choices
from runs.uploads.comparing import uploaded_runs
from runs.uploads.sittings import Incoming
from tomlab.tables import parse_number

Sittings = dict[str, dict[int, str]]  # by label: the texts, by the question's id

_FEWEST_ANSWERS = 4  # on fewer, people with ids of their own may well agree


def are_copies(sittings: Sittings, kind: str) -> bool:
    """Whether two or more have answers, and none says anything but what the fullest one says."""
    written = ({q: text.strip() for q, text in one.items() if text} for one in sittings.values())
    answered = [one for one in written if one]
    fullest = max(answered, key=len, default={})
    are_repetitions = kind == Source.Kind.MODEL or all(map(str.isdecimal, sittings))
    if len(answered) < 2 or not (are_repetitions or len(fullest) >= _FEWEST_ANSWERS):
        return False
    return all(one.items() <= fullest.items() for one in answered)


def may_hold_copies(run: Run) -> bool:
    is_people = run.source.kind == Source.Kind.PEOPLE
    return run.method == Run.Method.UPLOAD and not (is_people or run.counts_identical_singly)


def stated_temperature(factors: Mapping[str, object]) -> float | None:
    stated = {name.casefold(): value for name, value in factors.items()}
    return parse_number(str(stated.get("temperature")))


def sources_with_copies(
    test: Test, new: list[Incoming], choices: Choices, kinds: Mapping[str, str]
) -> list[str]:
    """Those to ask about: in some language, their new and stored sittings are all copies.

    `kinds` has each source's as the upload gives it; a stored kind comes first.
    """
    kinds = {**kinds, **dict(test.study.sources.exclude(kind="").values_list("label", "kind"))}
    runs = [r for r in uploaded_runs(test).select_related("source") if r.factors == choices.factors]
    settled = {label for label, kind in kinds.items() if kind == Source.Kind.PEOPLE}
    settled |= {run.source.label for run in runs if not may_hold_copies(run)}
    groups: dict[tuple[str, str], Sittings] = defaultdict(dict)
    for one in new:
        source, language, label = one.key
        if source not in settled and stated_temperature(choices.factors | one.factors) != 0:
            texts = {item.pk: text for item, (text, _) in one.responses.items()}
            groups[source, language][label] = texts
    found = [
        source
        for (source, language), own in groups.items()
        if len(own) == 1 or are_copies(own, kinds[source])  # or else spare reading the stored ones
        if are_copies(own | _stored(runs, source, language), kinds[source])
    ]
    return list(dict.fromkeys(found))


def _stored(runs: list[Run], source: str, language: str) -> Sittings:
    own = [run for run in runs if run.source.label == source]
    responses = Response.objects.visible().filter(sitting__run__in=own, sitting__language=language)
    rows = responses.values_list("sitting__label", "wording__question", "text")
    sittings: Sittings = defaultdict(dict)
    for label, question, text in rows:
        sittings[label][question] = text
    return sittings
