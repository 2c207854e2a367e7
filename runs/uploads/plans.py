"""What an upload would store, with its warnings. The preview shows it, and the job follows it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from runs.hooks import FINAL
from runs.models import Source, Test
from runs.people import CODED_ID, known_ids
from runs.uploads.columns import SCORE_KINDS, Layout
from runs.uploads.files import PartReading, map_columns, read_part, refuse_excess, sources_in_names
from runs.uploads.matches import (
    Change,
    Mismatches,
    compare,
    label_sittings,
    sources_with_copies,
    stored_elsewhere,
    stored_labels,
)
from runs.uploads.parts import PartChoices, UploadChoices, option
from runs.uploads.questions import REFERENCE_SHEET, Questions, find_language, is_among
from runs.uploads.raters import faults_in_names, is_named_after, settle_finals
from runs.uploads.scales import recounting
from runs.uploads.sittings import MISSING, Incoming, complete
from runs.uploads.subsets import stories_given, usual_subset
from tomlab.core.memory import making_rows
from tomlab.core.precedence import giving_way
from tomlab.core.text import counted, listed
from tomlab.errors import InputError
from tomlab.tables import header_key
from tomlab.tables.grid import quoted
from tomlab.tables.parts import FilePart

_FEWEST_ANSWERS_TO_SUSPECT = 4


@dataclass
class UploadPlan:
    questions: Questions
    choices: UploadChoices
    readings: list[PartReading]
    new: list[Incoming] = field(default_factory=list)
    known: list[Incoming] = field(default_factory=list)  # these keep only what they add
    new_totals: list[Incoming] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)  # sources whose sittings all answer alike
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    proposes_subsets: bool = False
    joined: int = 0  # people of the new sittings whom the study has already
    erased: int = 0  # people in the files who are left out

    @property
    def adds_anything(self) -> bool:
        return bool(self.new or self.new_totals or any(known.amends for known in self.known))

    def report(self) -> dict[str, Any]:
        """What the lead is told, before and after. It holds no answer."""
        statuses = Counter(status for new in self.new for _, status in new.responses.values())
        given = [one for sitting in self.new + self.known for one in sitting.scores.values()]
        return {
            "sources": list(dict.fromkeys(s.key.source for s in self.new + self.known)),
            "sittings": len(self.new),
            "unfinished": sum(new.read.finished is False for new in self.new),
            "responses": statuses.total(),
            "statuses": dict(statuses.most_common()),
            "scores": sum(map(len, given)),
            "raters": len({who for scores in given for who, _ in scores} - {FINAL}),
            "totals": len(self.new_totals),
            "filled": sum(len(known.fills) for known in self.known),
            "attributes": sum(len(known.new_factors.keys() - {"finished"}) for known in self.known),
            "already_stored": len(self.known),
            "joined": self.joined,
            "changed": len(self.changes),
            "warnings": self.warnings + _by_place([(r.place, r.warnings) for r in self.readings]),
            "notes": _by_place([(r.place, r.notes) for r in self.readings]),
        }


@making_rows()
def make_plan(test: Test, parts: list[FilePart], choices: UploadChoices) -> UploadPlan:
    questions = Questions(test)
    readings = readings_of(parts, questions, choices)
    plan = UploadPlan(questions, choices, readings)
    plan.problems += _faults_in_choices(plan)
    used = _with_answers(readings)
    sources = sources_in_names([reading.part for reading in used], choices.source)
    for reading, source in zip(used, sources, strict=True):
        reading.source = reading.own.source or source
    if not plan.problems:
        try:
            _read(plan, used)
        except InputError as error:
            plan.problems += error.problems
    plan.problems += [problem for reading in readings for problem in reading.problems]
    return plan


def readings_of(
    parts: list[FilePart], questions: Questions, choices: UploadChoices
) -> list[PartReading]:
    return [
        map_columns(part, choices.parts.get(number, PartChoices()), questions, choices)
        for number, part in enumerate(parts)
    ]


def kind_of(plan: UploadPlan, source: str) -> str:
    """As the lead says; or else a survey tool's export is from people."""
    readings = [reading for reading in plan.readings if reading.source == source]
    is_survey = any(reading.part.tool and reading.layout != Layout.TOTALS for reading in readings)
    return plan.choices.kind or (Source.Kind.PEOPLE if is_survey else "")


def _faults_in_choices(plan: UploadPlan) -> list[str]:
    choices, languages, faults = plan.choices, plan.questions.languages, []
    if choices.language and not find_language(choices.language, languages):
        faults.append(
            f"The test has no language {quoted(choices.language)}. It is in {', '.join(languages)}."
        )
    headers = {header_key(h) for reading in plan.readings for h in reading.part.table.headers}
    faults += [
        f"There is no column {quoted(header)} in the files. Check its spelling."
        for header in choices.columns
        if header_key(header) not in headers
    ]
    if all(reading.own.leave_out for reading in plan.readings):
        faults.append("Every file is left out. Keep at least one.")
    return faults


def _with_answers(readings: list[PartReading]) -> list[PartReading]:
    """A workbook may have sheets of other things, but a file with no answers is a mistake."""
    useful = {reading.part.table.filename for reading in readings if reading.layout}
    for reading in readings:
        table = reading.part.table
        if reading.own.leave_out:
            reading.problems.clear()
            reading.notes.append("Left out, as chosen.")
        elif not reading.layout and table.filename in useful and table.sheet:
            remarks = reading.notes if table.sheet == REFERENCE_SHEET else reading.warnings
            remarks.append("Left out: no column of it is matched to an answer.")
        elif not reading.layout and any(use.kind in SCORE_KINDS for use in reading.uses):
            reading.problems.append(
                f"{reading.place} has scores, but no column is matched to the answers that they "
                f"are for. Add one, or choose it with {option('column')}. For kappa from scores "
                "alone, run `tomlab agreement` on the file."
            )
        elif not reading.layout:
            reading.problems.append(
                f"{reading.place}: no column is matched to an answer. Its columns are "
                f"{listed(list(map(quoted, table.headers)))}. Name a column after each question's "
                'id or text, or have the columns "question_id" and "response", or say what each '
                f"column holds with {option('column')}."
            )
    return [reading for reading in readings if reading.layout and not reading.own.leave_out]


def _read(plan: UploadPlan, readings: list[PartReading]) -> None:
    questions, choices = plan.questions, plan.choices
    refuse_excess(sum(len(r.part.table.rows) * len(r.headers_used_as("answer")) for r in readings))
    for reading in readings:
        read_part(reading, questions, choices)
    stored = stored_labels(questions.test, choices)
    everyone = label_sittings(readings, choices, stored)
    sittings = [s for s in everyone if s.key in stored.ids or not stored.erased.includes(s)]
    plan.erased = len(everyone) - len(sittings)
    if plan.erased:  # it names nobody, since the upload's report is kept
        plan.warnings.append(
            f"Left out {counted(plan.erased, 'participant who was,participants who were')} erased "
            "from this test. If somebody else has been given an erased person's id, change it in "
            "the file."
        )
    _settle_subsets(plan, sittings)
    for sitting in giving_way(sittings):
        complete(sitting, questions, choices)
        sitting.stored_as = stored.ids.get(sitting.key)
        (plan.known if sitting.stored_as else plan.new).append(sitting)
    plan.warnings += _about_scores(sittings, choices)
    if choices.made_test and (how := recounting(questions.test.scheme.main_criterion)):
        plan.warnings.append(
            f"tomlab's points are whole and never negative, so totals and exports have {how}. "
            "They will differ from sums of your own scores; kappa does not."
        )
    if not any(reading.problems for reading in readings):
        plan.problems += [
            *faults_in_names(everyone, choices),
            *_named_after_a_rater(plan, readings),
        ]
    settle_finals(plan.new, plan.known, questions, choices)
    differences = compare(questions.test, plan.known, choices)
    plan.changes = differences.answers
    plan.new_totals = [sitting for sitting in sittings if sitting.read.total is not None]
    kinds = {source: kind_of(plan, source) for source in {s.key.source for s in plan.new}}
    plan.joined = _known_people(plan)
    plan.problems += [*_named_after_one_person(plan, readings), *_beside_foreign_codes(plan)]
    plan.copies = sources_with_copies(questions.test, plan.new, choices, kinds)
    plan.warnings += [
        *_about_repetitions(plan.copies, choices),
        *_about_differences(differences),
        *_about_new_sittings(plan.new),
        *_about_copies(stored_elsewhere(questions.test, plan.new)),
    ]
    named = {s.key.source for s in sittings} - {choices.source, *(r.own.source for r in readings)}
    if choices.source and named:
        plan.warnings.append(
            f"The files name their own sources, which are used in place of "
            f"{quoted(choices.source)}: {listed(sorted(named))}."
        )


def _known_people(plan: UploadPlan) -> int:
    if plan.choices.kind == "model":
        return 0
    known = known_ids(plan.questions.test.study)
    return len({known.get((new.key.source, new.given_id)) for new in plan.new} - {None})


def _beside_foreign_codes(plan: UploadPlan) -> list[str]:
    """Nobody can tell whether these are the people whom the source has already."""
    study = plan.questions.test.study
    coded = {(s.key.source, s.given_id) for s in plan.new if re.match(CODED_ID, s.key.label)}
    unknown = {source for source, _ in coded - known_ids(study).keys()} if coded else ()
    return [
        f"The people of {quoted(source.label)} came in a study file without panel ids, so a name, "
        "e-mail address or panel id cannot find them, and they could be stored twice. Import the "
        "study from a file with panel ids. If these are other people, name another source with "
        f"{option('source')}."
        for source in study.sources.filter(
            label__in=unknown, runs__has_foreign_codes=True
        ).distinct()
    ]


def _settle_subsets(plan: UploadPlan, sittings: list[Incoming]) -> None:
    questions, given, advice = plan.questions, stories_given(sittings), []
    if plan.choices.rows_alone:
        plan.warnings.append(
            "No column says whose each answer is, so each row is a sitting of its own, with a "
            f"total over that row. If one does, choose it as respondent with {option('column')}."
        )
    if plan.choices.subsets or plan.choices.rows_alone:
        for sitting, stories in zip(sittings, given, strict=True):
            sitting.subset = stories
    elif usual := usual_subset(given):
        plan.proposes_subsets = True
        advice.append(
            f"Most respondents have {usual[0]:,} of {usual[1]:,} stories, and not the same ones. "
            f"If that is all they were given, use {option('subsets')}."
        )
    plan.warnings += advice
    whole = {code: len(questions.asked_in(code)) for code in questions.languages}
    sizes = (
        whole[s.key.language] if s.subset is None else len(s.asked(questions))
        for s in sittings
        if s.stories
    )
    try:
        refuse_excess(sum(sizes))
    except InputError as error:
        raise InputError(*error.problems, *advice) from None


def _named_after_one_person(plan: UploadPlan, readings: list[PartReading]) -> list[str]:
    """Reports and bundles name sources, so none is made from what may be a person's name."""
    if plan.choices.kind == "model":
        return []
    people: dict[str, set[str | int]] = defaultdict(set)  # by a source that a name has given
    for reading in readings:
        if reading.own.source or reading.part.tool or reading.source == plan.choices.source:
            continue
        # Without ids, only a file's rows tell people apart: its repetitions may be one person's.
        rows: Counter[str] = Counter()
        for sitting in reading.sittings:
            if not sitting.repetition:
                rows[sitting.language] += 1
            if not sitting.source:
                people[reading.source].add(sitting.respondent or max(1, rows[sitting.language]))
    stored = set(plan.questions.test.study.sources.values_list("label", flat=True))
    if all(len(people[source]) > 1 for source in people.keys() - stored):
        return []
    # It does not quote the name, since a failed job keeps its message.
    return [
        "A file or sheet with one respondent may be named after them, and reports would print "
        f"that name as the source. Name the source with {option('source')}, such as Adults. If a "
        f"model answered, you can set {option('kind')} to model instead."
    ]


def _named_after_a_rater(plan: UploadPlan, readings: list[PartReading]) -> list[str]:
    """The same answers would be stored once for each rater, as if from different sources."""
    for reading in readings:
        is_unnamed = not all(sitting.source for sitting in reading.sittings)
        if (
            is_unnamed
            and reading.own.scores_by
            and is_named_after(reading.own.scores_by, reading.source)
        ):
            return [f"The files are named after raters. Say who answered, with {option('source')}."]
    return []


def _by_place(remarks: list[tuple[str, list[str]]]) -> list[str]:
    """Say a thing once, however many files it is true of."""
    places: dict[str, list[str]] = {}
    for place, own in remarks:
        for remark in own:
            places.setdefault(remark, []).append(place)
    if len(remarks) == 1:
        return list(places)
    return [
        f"{listed(names, 2 if len(names) == 2 else 1)}: {remark}"
        for remark, names in places.items()
    ]


def _about_differences(found: Mismatches) -> Iterator[str]:
    if found.answers:
        places = listed([f"{change.key.label} ({change.question})" for change in found.answers], 5)
        yield (
            f"{counted(len(found.answers), 'answer differs,answers differ')} from what is stored, "
            f"and the stored ones are kept: {places}. To replace them, undo the earlier upload. If "
            "these are other sittings, give them another repetition, source or factor."
        )
    if found.unfilled:
        yield (
            f"The files have responses that are stored as missing for {listed(found.unfilled)}. "
            f"To add them, use {option('fill_gaps')}."
        )
    if found.held:
        yield f"The gaps of {listed(found.held)} stay: a round holds the rest of those stories."
    if found.replaced:
        yield (
            f"{counted(found.replaced, 'score replaces,scores replace')} what the same rater had "
            "given. Undoing this upload brings that back."
        )
    for noun in ("totals", "attributes"):
        if labels := getattr(found, noun):
            yield f"The {noun} of {listed(labels)} differ from the stored ones, which are kept."


def _about_new_sittings(new: list[Incoming]) -> Iterator[str]:
    if missing := sum(status == MISSING for s in new for _, status in s.responses.values()):
        yield (
            f"{counted(missing, 'response is,responses are')} missing, which leaves totals "
            f"incomplete.{_ways_out(new)}"
        )
    is_all_key = all(map(_repeats_key, new))
    if keyed := [s.key.label for s in new if is_all_key or (s.origin and _repeats_key(s))]:
        yield (
            f"Every answer of sitting {listed(keyed)} equals the key. Check that this is not the "
            "test's own file."
        )
    if twins := [f"{s.key.label} (as {s.twin})" for s in new if s.twin]:
        yield (
            f"Sitting {listed(twins)} has exactly the answers of a stored one. Check that its file "
            "is another repetition, and not a copy."
        )


def _about_repetitions(sources: list[str], choices: UploadChoices) -> Iterator[str]:
    if sources and choices.identical_repetitions != "each":
        yield (
            f"{listed(list(map(quoted, sources)))} gave the same answers in every sitting, as a "
            "model does at temperature 0. Comparisons count such sittings as one observation. If "
            f"they are independent, count each with {option('identical_repetitions')}."
        )


def _about_copies(elsewhere: dict[str, list[str]]) -> Iterator[str]:
    for source, labels in elsewhere.items():
        yield (
            f"Respondents such as {listed(labels)} are already stored with the same answers, under "
            f"{quoted(source)}. So that nobody counts twice, use the source, factors and language "
            "of that run."
        )


def _about_scores(sittings: list[Incoming], choices: UploadChoices) -> Iterator[str]:
    scored = [a for sitting in sittings for a in sitting.read.answers.values() if a.scores]
    if unasked := len(scored) - sum(len(sitting.scores) for sitting in sittings):
        yield f"Left out the scores of {counted(unasked, 'skipped or missing answer')}."
    if not choices.scores_by or not sittings:
        return
    if not scored and all(sitting.read.total is None for sitting in sittings):
        yield f"There are no scores in the files for {quoted(choices.scores_by)}."


def _ways_out(new: list[Incoming]) -> str:
    """The options that would apply to these gaps."""
    gaps = [
        (item in sitting.read.answers, item.story in sitting.stories)
        for sitting in new
        for item, (_, status) in sitting.responses.items()
        if status == MISSING and sitting.read.finished is not False
    ]
    ways = ""
    if any(has_cell for has_cell, _ in gaps):
        ways += f" If they were asked and left empty, use {option('empty_means_blank')}."
    if not all(has_story for _, has_story in gaps):
        ways += f" If only some stories were given, use {option('absent_not_asked')}."
    return ways


def _repeats_key(sitting: Incoming) -> bool:
    answers = sitting.read.answers
    return len(answers) >= _FEWEST_ANSWERS_TO_SUSPECT and all(
        answer.text and is_among(answer.text, item.keys.values())
        for item, answer in answers.items()
    )
