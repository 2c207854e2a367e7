"""What an upload would store, with its warnings. The preview shows it, and the job follows it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import Truncator

from runs.models import Source, Test
from runs.uploads.columns import CODED, PLAIN_USES, Layout, Use
from runs.uploads.files import Reading, map_columns, read_part, sources_in_names, too_many
from runs.uploads.matches import (
    Change,
    Differences,
    Labels,
    compare,
    label_sittings,
    sources_with_copies,
    stored_elsewhere,
    stored_labels,
)
from runs.uploads.parts import Choices, Part, PartChoices, checked_choices, listed, option
from runs.uploads.questions import REFERENCE_SHEET, Questions, find_language, is_among
from runs.uploads.sittings import MISSING, Incoming, complete
from tomlab.core.text import counted
from tomlab.tables import header_key
from tomlab.tables.grid import as_shown, quoted

_FEWEST_ANSWERS_TO_SUSPECT = 4

_SAMPLE_ROWS = 50
_SAMPLE_ANSWERS = 6


def about_differences(found: Differences) -> Iterator[str]:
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
    for noun in ("scores", "totals", "attributes"):
        if labels := getattr(found, noun):
            yield f"The {noun} of {listed(labels)} differ from the stored ones, which are kept."


def about_new_sittings(new: list[Incoming]) -> Iterator[str]:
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


def about_repetitions(sources: list[str], choices: Choices) -> Iterator[str]:
    if sources and choices.identical_repetitions != "each":
        yield (
            f"{listed(list(map(quoted, sources)))} gave the same answers in every sitting, as a "
            "model does at temperature 0. Comparisons count such sittings as one observation. If "
            f"they are independent, count each with {option('identical_repetitions')}."
        )


def about_erased(count: int) -> Iterator[str]:
    """It names nobody, since the upload's report is kept."""
    if count:
        yield (
            f"Left out {counted(count, 'participant who was,participants who were')} erased from "
            "this test. If somebody else has been given an erased person's id, change it in the "
            "file."
        )


def about_copies(elsewhere: dict[str, list[str]]) -> Iterator[str]:
    for source, labels in elsewhere.items():
        yield (
            f"Respondents such as {listed(labels)} are already stored with the same answers, under "
            f"{quoted(source)}. So that nobody counts twice, use the source, factors and language "
            "of that run."
        )


def about_scores(sittings: list[Incoming], choices: Choices) -> Iterator[str]:
    if not choices.scores_by or not sittings:
        return
    scored = [a for sitting in sittings for a in sitting.read.answers.values() if a.scores]
    if unanswered := sum(not answer.text for answer in scored):
        yield f"Left out the scores of {counted(unanswered, 'empty answer')}."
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


@dataclass
class Plan:
    questions: Questions
    choices: Choices
    readings: list[Reading]
    new: list[Incoming] = field(default_factory=list)
    known: list[Incoming] = field(default_factory=list)  # these keep only what they add
    new_totals: list[Incoming] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)  # sources whose sittings all answer alike
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    erased: int = 0  # people in the files who are left out

    @property
    def adds_anything(self) -> bool:
        return bool(self.new or self.new_totals or any(known.amends for known in self.known))

    def report(self) -> dict[str, Any]:
        """What the lead is told, before and after. It holds no answer."""
        statuses = Counter(status for new in self.new for _, status in new.responses.values())
        return {
            "sources": list(dict.fromkeys(s.key.source for s in self.new + self.known)),
            "sittings": len(self.new),
            "unfinished": sum(new.read.finished is False for new in self.new),
            "responses": statuses.total(),
            "statuses": dict(statuses.most_common()),
            "scores": sum(len(sitting.scores) for sitting in self.new + self.known),
            "totals": len(self.new_totals),
            "filled": sum(len(known.fills) for known in self.known),
            "attributes": sum(len(known.new_factors.keys() - {"finished"}) for known in self.known),
            "already_stored": len(self.known),
            "changed": len(self.changes),
            "warnings": self.warnings + _by_place(self.readings, "warnings"),
            "notes": _by_place(self.readings, "notes"),
        }


def make_plan(test: Test, parts: list[Part], choices: Choices) -> Plan:
    questions = Questions(test)
    readings = [
        map_columns(part, choices.parts.get(number, PartChoices()), questions, choices)
        for number, part in enumerate(parts)
    ]
    plan = Plan(questions, choices, readings)
    plan.problems += _faults_in_choices(plan)
    used = _with_answers(readings)
    sources = sources_in_names([reading.part for reading in used], choices.source)
    for reading, source in zip(used, sources, strict=True):
        reading.source = reading.own.source or source
    if not plan.problems:
        _read(plan, used)
    plan.problems += [problem for reading in readings for problem in reading.problems]
    return plan


def _faults_in_choices(plan: Plan) -> list[str]:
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


def _with_answers(readings: list[Reading]) -> list[Reading]:
    """A workbook may have sheets of other things, but a file with no answers is a mistake."""
    useful = {reading.part.table.filename for reading in readings if reading.layout}
    for reading in readings:
        table = reading.part.table
        if reading.own.leave_out:
            reading.problems.clear()
            reading.notes.append("Left out, as chosen.")
        elif not reading.layout and table.filename in useful and table.sheet:
            reading.warnings.append("Left out: no column of it is matched to an answer.")
            if table.sheet == REFERENCE_SHEET:
                reading.notes.append(reading.warnings.pop())
        elif not reading.layout:
            reading.problems.append(
                f"{reading.place}: no column is matched to an answer. Its columns are "
                f"{listed(list(map(quoted, table.headers)))}. Name a column after each question's "
                'id or text, or have the columns "question_id" and "response", or say what each '
                f"column holds with {option('column')}."
            )
    return [reading for reading in readings if reading.layout and not reading.own.leave_out]


def _read(plan: Plan, readings: list[Reading]) -> None:
    questions, choices = plan.questions, plan.choices
    if _too_many(plan, sum(len(r.part.table.rows) * _answers_per_row(r) for r in readings)):
        return
    for reading in readings:
        read_part(reading, questions, choices)
    stored = stored_labels(questions.test, choices)
    sittings = _without_erased(plan, label_sittings(readings, choices, stored), stored)
    asked = {code: len(questions.asked_in(code)) for code in questions.languages}
    if _too_many(plan, sum(asked[s.key.language] for s in sittings if s.stories)):
        return
    for sitting in sittings:
        complete(sitting, questions, choices)
        sitting.stored_as = stored.ids.get(sitting.key)
        (plan.known if sitting.stored_as else plan.new).append(sitting)
    plan.warnings += about_scores(sittings, choices)
    differences = compare(questions.test, plan.known, choices)
    plan.changes = differences.answers
    plan.new_totals = [sitting for sitting in sittings if sitting.read.total is not None]
    kinds = {source: kind_of(plan, source) for source in {s.key.source for s in plan.new}}
    plan.problems += _named_after_one_person(plan, readings)
    plan.copies = sources_with_copies(questions.test, plan.new, choices, kinds)
    plan.warnings += [
        *about_repetitions(plan.copies, choices),
        *about_differences(differences),
        *about_new_sittings(plan.new),
        *about_copies(stored_elsewhere(questions.test, plan.new)),
    ]
    named = {s.key.source for s in sittings} - {choices.source, *(r.own.source for r in readings)}
    if choices.source and named:
        plan.warnings.append(
            f"The files name their own sources, which are used in place of "
            f"{quoted(choices.source)}: {listed(sorted(named))}."
        )


def _named_after_one_person(plan: Plan, readings: list[Reading]) -> list[str]:
    """Reports and bundles name sources, so none is made from what may be a person's name."""
    if plan.choices.kind != Source.Kind.PEOPLE:
        return []
    sizes = Counter(s.key.source for s in plan.new if not s.read.source)
    chosen = {plan.choices.source, *(r.source for r in readings if r.own.source or r.part.tool)}
    chosen.update(plan.questions.test.study.sources.values_list("label", flat=True))
    alone = [quoted(source) for source, size in sizes.items() if size == 1 and source not in chosen]
    if not alone:
        return []
    return [
        "A file or sheet of one person may be named after them, and reports would print that "
        f"name as a source: {listed(alone)}. Name the source, such as Adults."
    ]


def _without_erased(plan: Plan, sittings: list[Incoming], stored: Labels) -> list[Incoming]:
    kept = [s for s in sittings if s.key in stored.ids or not stored.erased.includes(s)]
    plan.erased = len(sittings) - len(kept)
    plan.warnings += about_erased(plan.erased)
    return kept


def _answers_per_row(reading: Reading) -> int:
    return len(reading.headers_used_as("answer"))


def _too_many(plan: Plan, responses: int) -> bool:
    plan.problems += (problems := too_many(responses))
    return bool(problems)


def _by_place(readings: list[Reading], what: str) -> list[str]:
    """Say a thing once, however many files it is true of."""
    places: dict[str, list[str]] = {}
    for reading in readings:
        for remark in getattr(reading, what):
            places.setdefault(remark, []).append(reading.place)
    if len(readings) == 1:
        return list(places)
    return [
        f"{listed(names, 2 if len(names) == 2 else 1)}: {remark}"
        for remark, names in places.items()
    ]


def kind_of(plan: Plan, source: str) -> str:
    """As the lead says; or else a survey tool's export is from people."""
    readings = [reading for reading in plan.readings if reading.source == source]
    is_survey = any(reading.part.tool and reading.layout != Layout.TOTALS for reading in readings)
    return plan.choices.kind or (Source.Kind.PEOPLE if is_survey else "")


@dataclass
class Column:
    field: str
    header: str
    label: str
    sample: str
    use: str
    use_label: str
    withheld: str
    can_identify: bool


@dataclass
class Shape:
    """The files that have the same headers share one mapping."""

    places: str
    columns: list[Column]
    summary: str
    needs_attention: bool


def shapes_of(plan: Plan, *, in_sight: bool) -> list[Shape]:
    shapes = []
    for key, readings in _by_shape(plan).items():
        first, part = readings[0], readings[0].part
        columns = [
            Column(
                field=f"use-{key}-{position}",
                header=header,
                label="" if part.labels.get(header) == header else part.labels.get(header, ""),
                sample=_sample(first, position) if in_sight and header not in part.withheld else "",
                use=str(use),
                use_label=describe(use, plan.questions),
                withheld=part.withheld.get(header, ""),
                can_identify=part.withheld.get(header) in CODED,
            )
            for position, (header, use) in enumerate(
                zip(part.table.headers, first.uses, strict=True)
            )
        ]
        used = sum(use.kind != "ignore" for use in first.uses)
        places = listed([reading.place for reading in readings], 1)
        is_wrong = not first.layout and bool(first.problems)
        shapes.append(Shape(places, columns, f"{used} of {len(columns)} columns used", is_wrong))
    return shapes


def _by_shape(plan: Plan) -> dict[str, list[Reading]]:
    shapes: dict[str, list[Reading]] = {}
    for reading in plan.readings:
        shapes.setdefault(reading.part.shape, []).append(reading)
    return shapes


def _sample(reading: Reading, position: int) -> str:
    cells = (
        as_shown(row.cells[position]).strip() for row in reading.part.table.rows[:_SAMPLE_ROWS]
    )
    return Truncator(next(filter(None, cells), "")[:200]).chars(70)


def describe(use: Use, questions: Questions) -> str:
    if use.kind in PLAIN_USES:
        return PLAIN_USES[use.kind]
    criterion = questions.test.scheme.criterion(use.criterion)
    noun = criterion.label if criterion else "Answer" if use.kind == "answer" else "Question text"
    if not use.item:
        return f"{noun} of the row"
    if use.item.startswith("#"):
        return f"{noun} {use.item[1:]} of the row's story"
    if use.kind == "answer":
        return f"{use.item}: {Truncator(questions.by_name[use.item].text).chars(60)}"
    return f"{noun} of {use.item}"


def offered_uses(questions: Questions) -> dict[str, list[tuple[str, str]]]:
    """Every use that a column can be given, in groups."""
    criteria = [criterion.name for criterion in questions.test.scheme.criteria]
    longest = max(map(len, questions.stories.values()))

    def of(item: str) -> list[Use]:
        scores = (Use("score", item, name) for name in criteria)
        return [Use("answer", item), *scores, Use("question-text", item)]

    groups = {
        "General": [Use(kind) for kind in PLAIN_USES],
        "The answer to": [Use("answer", item.name) for item in questions.items],
        "With a row per answer": of(""),
        "With a row per story": [use for n in range(1, longest + 1) for use in of(f"#{n}")],
        "With a row per respondent": [
            Use("score", item.name, name) for item in questions.items for name in item.criteria
        ],
    }
    return {
        group: [(str(use), describe(use, questions)) for use in uses]
        for group, uses in groups.items()
    }


def sample_answers(plan: Plan) -> list[dict[str, str]]:
    """A few answers from across the upload, each beside the question that it would answer."""
    sittings = [sitting for sitting in plan.new if sitting.responses]
    chosen = sittings[:: max(1, len(sittings) // _SAMPLE_ANSWERS)]
    samples = {}
    for turn in range(_SAMPLE_ANSWERS if chosen else 0):
        sitting = chosen[turn % len(chosen)]
        if answered := [(item, text) for item, (text, _) in sitting.responses.items() if text]:
            item, text = answered[turn * len(answered) // _SAMPLE_ANSWERS]
            samples[sitting.key, item] = {
                **sitting.key._asdict(),
                "name": item.name,
                "question": item.texts[sitting.key.language],
                "text": text,
            }
    return list(samples.values())


def corrected_choices(plan: Plan, options: dict[str, Any], sent: Mapping[str, Any]) -> Choices:
    """The choices that the preview's form holds. Only what differs from the guesses is kept."""
    shapes = {}
    for key, (reading, *_) in _by_shape(plan).items():
        columns = zip(reading.part.table.headers, reading.guessed, reading.uses, strict=True)
        if said := {
            header: use
            for position, (header, guess, shown) in enumerate(columns)
            if (use := sent.get(f"use-{key}-{position}", str(shown))) != str(guess)
        }:
            shapes[key] = said
    parts = {
        number: own
        for number in range(len(plan.readings))
        if (
            own := {
                name: value
                for name in ("source", "repetition", "leave_out")
                if (value := sent.get(f"{name}-{number}"))
            }
        )
    }
    corrections = {"columns": {}, "shapes": shapes, "parts": parts}
    return checked_choices(**plan.choices.model_dump() | options | corrections)
