"""Which stored sitting a row is, and how the two differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

from django.db.models import QuerySet

from runs.erasure import ANYWHERE, Mark, Marks, place_of, plain_texts
from runs.hooks import scoring
from runs.models import Arrival, Erasure, ImportedTotal, Response, Run, Sitting, Source, Test
from runs.models.responses import NOT_OBTAINED
from runs.people import plain_id
from runs.uploads.files import PartReading, repetition_in_name
from runs.uploads.parts import UploadChoices
from runs.uploads.raters import keep_news
from runs.uploads.sittings import FileSitting, Incoming, SittingKey
from tomlab.core.database import batches
from tomlab.core.precedence import giving_way
from tomlab.core.text import digest
from tomlab.tables import header_key, parse_number
from tomlab.tables.grid import quoted

_JOINED = (
    "Its respondents are joined to those with the same number in another file. Each survey counts "
    "from 1, so these may be different people. If so, choose another column as the respondent's "
    "id, or give each file its own source."
)

_COUNTING_TOOLS = ("SoSci Survey", "LimeSurvey", "Microsoft Forms")
_PEOPLE_COMPARED = 5  # a later export begins with the same people

Sittings = dict[str, dict[int, str]]  # by label: the texts, by the question's id

_FEWEST_ANSWERS = 4  # on fewer, people with ids of their own may well agree


class Erased:
    """Those who were erased, as an upload with these factors could meet them."""

    def __init__(self, test: Test, factors: dict[str, str]) -> None:
        self._test, self._factors = test, factors
        erasures = Erasure.objects.filter(test__study=test.study_id).select_related("run__source")
        self._in_study = Marks(erasures)
        self._marks = Marks(erasure for erasure in erasures if erasure.test_id == test.pk)

    def includes(self, incoming: Incoming) -> bool:
        places = {place_of(incoming.key.source, factors) for factors in ({}, self._factors)}
        if any(self._in_study.has(place, ["person", incoming.given_id]) for place in places):
            return True
        if not self._marks:
            return False
        texts = plain_texts(answer.text for answer in incoming.read.answers.values())
        mark = ["row", incoming.origin, texts] if incoming.origin else ["id", incoming.key.label]
        return (
            incoming.repeats_erased_row
            or self._has_at_home(incoming, mark)
            or self._marks.has(ANYWHERE, ["answers", texts])
            or self._took_part_online(incoming, texts)
        )

    def had_the_rows_down_to(self, incoming: Incoming) -> bool:
        return bool(self._marks) and self._has_at_home(incoming, ["rows", incoming.fingerprint])

    def _took_part_online(self, incoming: Incoming, texts: list[str]) -> bool:
        """Every online run has a P001, and so may a lab's own file.

        So the number is enough only in a file that names its source, as tomlab's exports do, and
        while no other online run of that source has it.
        """
        source, language, label = incoming.key
        mark: Mark = [language, "online", label]
        if not incoming.read.source or (source, label) in self._still_online:
            if not texts:
                return False
            mark.append(texts)
        at_home = self._marks.has(place_of(source, {}), mark)
        return at_home or self._marks.has(ANYWHERE, ["online", label, texts])

    @cached_property
    def _still_online(self) -> set[tuple[str, str]]:
        online = Sitting.objects.filter(run__test=self._test, run__method=Run.Method.ONLINE)
        return set(online.values_list("run__source__label", "label"))

    def _has_at_home(self, incoming: Incoming, mark: Iterable[object]) -> bool:
        place = place_of(incoming.key.source, self._factors)
        return self._marks.has(place, [incoming.key.language, *mark])


class Labels(NamedTuple):
    """The stored sittings: their ids, and the labels of those with an origin or fingerprint."""

    ids: dict[SittingKey, int]
    by_mark: dict[tuple[SittingKey, str], str]
    erased: Erased


class Change(NamedTuple):
    key: SittingKey
    question: str
    stored: str
    in_file: str


@dataclass
class Mismatches:
    """What an upload has otherwise than it is stored, and does not get to change."""

    answers: list[Change] = field(default_factory=list)
    unfilled: list[str] = field(default_factory=list)  # these are the sittings' labels
    held: list[str] = field(default_factory=list)
    totals: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    replaced: int = 0  # scores, which it does change


def uploaded_runs(test: Test) -> QuerySet[Run]:
    return test.runs.filter(method=Run.Method.UPLOAD)


def stored_labels(test: Test, choices: UploadChoices) -> Labels:
    """Of the sittings in the runs that an upload with these choices would add to."""
    runs = [run.pk for run in uploaded_runs(test) if run.factors == choices.factors]
    sittings = Sitting.objects.visible().filter(run__in=runs)
    named = sittings.values_list("pk", "run__source__label", "language", "label")
    keys = {row[0]: SittingKey(*row[1:]) for row in named}
    labels = Labels({key: pk for pk, key in keys.items()}, {}, Erased(test, choices.factors))
    arrivals = Arrival.objects.filter(sitting__in=sittings).exclude(origin="").order_by("-pk")
    for pk, *marks in arrivals.values_list("sitting", "origin", "fingerprint"):
        if key := keys.get(pk):
            labels.by_mark.update({(key._replace(label=""), mark): key.label for mark in marks})
    return labels


def label_sittings(
    readings: list[PartReading], choices: UploadChoices, stored: Labels
) -> list[Incoming]:
    """Label each sitting, and join those that several files share."""
    found: list[tuple[PartReading, Incoming]] = []
    namesakes: Counter[str] = Counter()
    for reading in readings:
        namesakes[reading.place] += 1
        repetition = reading.own.repetition or choices.repetition
        for group in _by_source_and_language(reading):
            for turn, incoming in enumerate(group):
                label = _given_label(incoming.read, repetition, turn)
                incoming.key = incoming.key._replace(label=label)
                incoming.given_id = _given_id(incoming.read, reading)
            unnamed = [s for s in group if not (s.read.respondent or s.read.repetition)]
            _recognise(unnamed, [reading.place, namesakes[reading.place]], stored)
            found += [(reading, incoming) for incoming in group]
    _number_the_rest(found, {*stored.ids, *(incoming.key for _, incoming in found)})
    joined: dict[SittingKey, Incoming] = {}
    for reading, incoming in found:
        reading.labels.append(incoming.key.label)
        if (first := joined.setdefault(incoming.key, incoming)) is not incoming:
            is_numbered = reading.part.tool and incoming.read.respondent.isdecimal()
            if (
                is_numbered
                and first.stories != incoming.stories
                and _JOINED not in reading.warnings
            ):
                reading.warnings.append(_JOINED)
            reading.problems += _join(first, incoming)
    return list(joined.values())


def compare(test: Test, known: list[Incoming], choices: UploadChoices) -> Mismatches:
    """Leave each of these sittings only what it may add to the stored one."""
    found = Mismatches()
    for batch in batches(known):
        stored = _StoredRows([sitting.stored_as or 0 for sitting in batch])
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


def are_held(test: Test, ids: list[int]) -> bool:
    """Whether a round holds these responses of one sitting, or a card that would show them."""
    responses = Response.objects.filter(pk__in=ids)
    if test.scheme.card == "story":
        responses = Response.objects.filter(
            sitting__in=responses.values("sitting"),
            wording__question__story__in=responses.values("wording__question__story"),
        )
    return scoring().is_in_a_round(responses)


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
    test: Test, new: list[Incoming], choices: UploadChoices, kinds: Mapping[str, str]
) -> list[str]:
    """Those to ask about: in some language, their new and stored sittings are all copies.

    `kinds` has each source's as the upload gives it; a stored kind comes first.
    """
    kinds = {**kinds, **dict(test.study.sources.exclude(kind="").values_list("label", "kind"))}
    runs = [r for r in uploaded_runs(test).select_related("source") if r.factors == choices.factors]
    settled = {label for label, kind in kinds.items() if kind == Source.Kind.PEOPLE}
    settled |= {run.source.label for run in runs if not may_hold_copies(run)}
    groups: dict[tuple[str, str], Sittings] = defaultdict(dict)
    for one in giving_way(new):
        source, language, label = one.key
        if source not in settled and stated_temperature(choices.factors | one.factors) != 0:
            texts = {item.pk: text for item, (text, _) in one.responses.items()}
            groups[source, language][label] = texts
    found = [
        source
        for (source, language), own in groups.items()
        if len(own) == 1 or are_copies(own, kinds[source])  # or else spare reading the stored ones
        if are_copies(own | _stored_texts(runs, source, language), kinds[source])
    ]
    return list(dict.fromkeys(found))


def _by_source_and_language(reading: PartReading) -> list[list[Incoming]]:
    stories = {item.story for sitting in reading.sittings for item in sitting.answers}
    groups = defaultdict(list)
    for sitting in reading.sittings:
        key = SittingKey(sitting.source or reading.source, sitting.language, "")
        groups[key].append(Incoming(key, reading.place, sitting, stories))
    return list(groups.values())


def _given_label(sitting: FileSitting, repetition: int | None, turn: int) -> str:
    if not sitting.respondent:
        return sitting.repetition or (str(repetition + turn) if repetition else "")
    again = sitting.repetition or str(repetition or 1)
    return sitting.respondent if again == "1" else f"{sitting.respondent} #{again}"[:200]


def _given_id(sitting: FileSitting, reading: PartReading) -> str:
    """Each survey counts its cases from 1, so its numbers hold only for files with its columns."""
    given, part = plain_id(sitting.respondent), reading.part
    if given.isdecimal() and part.tool in _COUNTING_TOOLS:
        (header,) = reading.headers_used_as("respondent")
        if part.suggested.get(header) == "respondent":
            return f"{part.shape}:{given}"
    return given


def _recognise(unnamed: list[Incoming], file: list[object], stored: Labels) -> None:
    """Under another name, a file is a longer export if it begins with the same rows.

    One row is not enough: a model may well give the same answers in two repetitions.
    """
    so_far, same = "", []
    for turn, incoming in enumerate(unnamed):
        read = incoming.read
        texts = sorted((item.pk, answer.text.strip()) for item, answer in read.answers.items())
        so_far = incoming.fingerprint = digest([so_far, texts or read.total])
        incoming.origin = digest([*file, turn])
        same.append(stored.by_mark.get((incoming.key, so_far), ""))
    erased = [stored.erased.had_the_rows_down_to(incoming) for incoming in unnamed]
    is_longer_export = len(same) > 1 and all(same[turn] or erased[turn] for turn in (0, 1))
    for incoming, twin, was_erased in zip(unnamed, same, erased, strict=True):
        incoming.repeats_erased_row = was_erased and is_longer_export and not incoming.key.label
        if not incoming.key.label:
            label = stored.by_mark.get((incoming.key, incoming.origin), "")
            if not label and is_longer_export:
                label = twin
            incoming.key = incoming.key._replace(label=label)
            incoming.twin = twin


def _number_the_rest(found: list[tuple[PartReading, Incoming]], taken: set[SittingKey]) -> None:
    for reading, incoming in found:
        if not incoming.key.label and len(reading.sittings) == 1:
            number = repetition_in_name(reading.part)
            key = incoming.key._replace(label=str(number))
            if number is not None and key not in taken:
                incoming.key, incoming.twin = key, ""
                taken.add(key)
    numbers: dict[SittingKey, count[int]] = defaultdict(lambda: count(1))
    for _, incoming in found:
        if not (group := incoming.key).label:
            keys = (group._replace(label=str(number)) for number in numbers[group])
            incoming.key = next(key for key in keys if key not in taken)


def _join(first: Incoming, second: Incoming) -> list[str]:
    ours, theirs = first.read, second.read
    clashes = ["the total"] if len({ours.total, theirs.total} - {None}) > 1 else []
    for item, answer in theirs.answers.items():
        earlier = ours.answers.get(item)
        if earlier and (both := earlier.with_scores_of(answer)):
            ours.answers[item] = both if earlier.text or earlier.scores else answer
        elif not earlier or (answer.text and not earlier.text):
            ours.answers[item] = answer
        elif answer.text or not earlier.text:
            clashes.append(item.name)
    ours.attributes = {**theirs.attributes, **ours.attributes}
    ours.total = theirs.total if ours.total is None else ours.total
    if theirs.finished is not None:
        choose = any if first.stories == second.stories else all  # two exports, or two halves
        ours.finished = choose(
            said for said in (ours.finished, theirs.finished) if said is not None
        )
    first.stories = first.stories | second.stories
    return [
        f"{first.place} and {second.place} both have a sitting {quoted(first.key.label)} of "
        f"{quoted(first.key.source)}, but differ in {clash}. Give each its own repetition."
        for clash in clashes[:1]
    ]


class _StoredRows:
    def __init__(self, ids: list[int]) -> None:
        responses = Response.objects.filter(sitting__in=ids)
        rows = responses.values_list("sitting", "wording__question", "pk", "text", "status")
        self.responses: dict[tuple[int | None, int], tuple[int, str, str]] = {
            row[:2]: row[2:] for row in rows
        }
        self.scores = scoring().stored_scores(ids)
        self.raters = {header_key(who): who for one in self.scores.values() for who, _ in one}
        totals = ImportedTotal.objects.filter(sitting__in=ids).values_list("sitting", "points")
        self.totals: dict[int | None, float] = dict(totals)
        factors = Sitting.objects.filter(pk__in=ids).values_list("pk", "factors")
        self.factors: dict[int | None, dict[str, str]] = dict(factors)


def _compare_responses(
    test: Test, sitting: Incoming, stored: _StoredRows, choices: UploadChoices, found: Mismatches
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
    sitting.scores = {
        item: scores
        for item, scores in sitting.scores.items()
        if item not in not_stored and (sitting.stored_as, item.pk) in stored.responses
    }


def _compare_scores(sitting: Incoming, stored: _StoredRows, found: Mismatches) -> None:
    ids = {item.pk: stored.responses[sitting.stored_as, item.pk][0] for item in sitting.scores}
    found.replaced += keep_news(sitting, stored.scores, ids, stored.raters)


def _compare_the_rest(sitting: Incoming, stored: _StoredRows, found: Mismatches) -> None:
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


def _stored_texts(runs: list[Run], source: str, language: str) -> Sittings:
    own = [run for run in runs if run.source.label == source]
    responses = Response.objects.visible().filter(sitting__run__in=own, sitting__language=language)
    rows = responses.values_list("sitting__label", "wording__question", "text")
    sittings: Sittings = defaultdict(dict)
    for label, question, text in rows:
        sittings[label][question] = text
    return sittings
