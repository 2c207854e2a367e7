"""What is stored already, and how an upload differs from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet

from runs.definitions.models import Test
from runs.hooks import scoring
from runs.responses import NOT_OBTAINED, Response, Run, Sitting
from runs.uploads.choices import Choices
from runs.uploads.erased import Erased
from runs.uploads.labelling import Labels
from runs.uploads.models import Arrival, ImportedTotal
from runs.uploads.sittings import Incoming, Key
from tomlab.bulk import batches

_PEOPLE_COMPARED = 5  # a later export begins with the same people


class Change(NamedTuple):
    key: Key
    question: str
    stored: str
    in_file: str


@dataclass
class Differences:
    """What an upload has otherwise than it is stored, and does not get to change."""

    answers: list[Change] = field(default_factory=list)
    unfilled: list[str] = field(default_factory=list)  # these are the sittings' labels
    held: list[str] = field(default_factory=list)
    scores: list[str] = field(default_factory=list)
    totals: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)


def uploaded_runs(test: Test) -> QuerySet[Run]:
    return test.runs.filter(method=Run.Method.UPLOAD)


def stored_labels(test: Test, choices: Choices) -> Labels:
    """Of the sittings in the runs that an upload with these choices would add to."""
    runs = [run.pk for run in uploaded_runs(test) if run.factors == choices.factors]
    sittings = Sitting.objects.visible().filter(run__in=runs)
    named = sittings.values_list("pk", "run__source__label", "language", "label")
    keys = {row[0]: Key(*row[1:]) for row in named}
    labels = Labels({key: pk for pk, key in keys.items()}, {}, Erased(test, choices.factors))
    arrivals = Arrival.objects.filter(sitting__in=sittings).exclude(origin="").order_by("-pk")
    for pk, *marks in arrivals.values_list("sitting", "origin", "fingerprint"):
        if key := keys.get(pk):
            labels.by_mark.update({(key._replace(label=""), mark): key.label for mark in marks})
    return labels


def compare(test: Test, known: list[Incoming], choices: Choices) -> Differences:
    """Leave each of these sittings only what it may add to the stored one."""
    found = Differences()
    for batch in batches(known):
        stored = _Stored([sitting.stored_as or 0 for sitting in batch], choices.scores_by)
        for sitting in batch:
            _compare_responses(test, sitting, stored, choices, found)
            _compare_scores(sitting, stored, found)
            _compare_the_rest(sitting, stored, found)
    return found


def stored_elsewhere(test: Test, new: list[Incoming]) -> dict[str, list[str]]:
    """By source, the labels of new sittings that a run holds already, with the same answers."""
    named = [sitting for sitting in new if sitting.read.respondent][:_PEOPLE_COMPARED]
    ours = {
        (s.key.label, frozenset((i.pk, _plain(t)) for i, (t, _) in s.responses.items() if t))
        for s in named
    }
    namesakes = Response.objects.visible().filter(
        sitting__in=Sitting.objects.filter(run__test=test, label__in=[s.key.label for s in named])
    )
    whose = ("sitting", "sitting__run__source__label", "sitting__label")
    theirs = defaultdict(set)
    for row in namesakes.exclude(text="").values_list(*whose, "wording__question", "text"):
        theirs[row[:3]].add((row[3], _plain(row[4])))
    found = defaultdict(list)
    for (_, source, label), texts in sorted(theirs.items()):
        if (label, frozenset(texts)) in ours:
            found[source].append(label)
    return found


class _Stored:
    def __init__(self, ids: list[int], rater: str) -> None:
        responses = Response.objects.filter(sitting__in=ids)
        rows = responses.values_list("sitting", "wording__question", "pk", "text", "status")
        self.responses: dict[tuple[int | None, int], tuple[int, str, str]] = {
            row[:2]: row[2:] for row in rows
        }
        self.scores: dict[int | None, dict[tuple[int, str], int]] = defaultdict(dict)
        arrivals = Arrival.objects.filter(sitting__in=ids, scores_by=rater)
        for pk, scores in arrivals.values_list("sitting", "scores"):
            self.scores[pk].update({(question, name): value for question, name, value in scores})
        totals = ImportedTotal.objects.filter(sitting__in=ids).values_list("sitting", "points")
        self.totals: dict[int | None, float] = dict(totals)
        factors = Sitting.objects.filter(pk__in=ids).values_list("pk", "factors")
        self.factors: dict[int | None, dict[str, str]] = dict(factors)


def _compare_responses(
    test: Test, sitting: Incoming, stored: _Stored, choices: Choices, found: Differences
) -> None:
    gaps, not_stored = {}, set()
    for item, (text, status) in sitting.responses.items():
        pk, stored_text, stored_status = stored.responses.get(
            (sitting.stored_as, item.pk), (0, "", "")
        )
        if stored_status in NOT_OBTAINED and status not in NOT_OBTAINED:
            gaps[item] = pk
        elif item in sitting.read.answers and _plain(stored_text) != _plain(text):
            not_stored.add(item)
            found.answers.append(Change(sitting.key, item.name, stored_text, text))
    if gaps and choices.fill_gaps and not are_held(test, list(gaps.values())):
        sitting.fills = gaps
    elif gaps:
        (found.held if choices.fill_gaps else found.unfilled).append(sitting.key.label)
        not_stored.update(gaps)
    sitting.scores = [score for score in sitting.scores if score[0] not in not_stored]


def are_held(test: Test, ids: list[int]) -> bool:
    """Whether a round holds these responses of one sitting, or a card that would show them."""
    responses = Response.objects.filter(pk__in=ids)
    if test.scheme.card == "story":
        responses = Response.objects.filter(
            sitting__in=responses.values("sitting"),
            wording__question__story__in=responses.values("wording__question__story"),
        )
    return scoring().is_in_a_round(responses)


def _compare_scores(sitting: Incoming, stored: _Stored, found: Differences) -> None:
    earlier = stored.scores[sitting.stored_as]
    if any(earlier.get((item.pk, name), value) != value for item, name, value in sitting.scores):
        found.scores.append(sitting.key.label)
    sitting.scores = [score for score in sitting.scores if (score[0].pk, score[1]) not in earlier]


def _compare_the_rest(sitting: Incoming, stored: _Stored, found: Differences) -> None:
    if (points := stored.totals.get(sitting.stored_as)) is not None:
        if sitting.read.total not in (None, points):
            found.totals.append(sitting.key.label)
        sitting.read.total = None
    earlier, said = stored.factors.get(sitting.stored_as, {}), sitting.factors
    finished = said.pop("finished", None)
    if any(earlier.get(name, value) != value for name, value in said.items()):
        found.attributes.append(sitting.key.label)
    sitting.new_factors = {name: value for name, value in said.items() if name not in earlier}
    if finished and sitting.fills:
        sitting.new_factors["finished"] = finished


def _plain(text: str) -> str:
    """Saving a file in another program may change its line ends, and nothing else."""
    return text.replace("\r\n", "\n").strip()
