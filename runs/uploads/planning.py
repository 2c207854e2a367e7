"""Working out what an upload would store. The preview shows this plan, and the job follows it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from runs.definitions.models import Test
from runs.responses import Source
from runs.uploads import warning
from runs.uploads.blank import REFERENCE_SHEET
from runs.uploads.cells import find_language
from runs.uploads.choices import Choices, PartChoices, option
from runs.uploads.comparing import Change, compare, stored_elsewhere, stored_labels
from runs.uploads.labelling import Labels, label_sittings
from runs.uploads.naming import sources_in_names
from runs.uploads.parts import Part, listed
from runs.uploads.questions import Questions
from runs.uploads.reading import Reading, map_columns, read_part, too_many
from runs.uploads.repetitions import sources_with_copies
from runs.uploads.sittings import Incoming, complete
from runs.uploads.uses import Layout
from tomlab.tables import header_key
from tomlab.tables.grid import quoted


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
    plan.warnings += warning.about_scores(sittings, choices)
    differences = compare(questions.test, plan.known, choices)
    plan.changes = differences.answers
    plan.new_totals = [sitting for sitting in sittings if sitting.read.total is not None]
    kinds = {source: kind_of(plan, source) for source in {s.key.source for s in plan.new}}
    plan.problems += _named_after_one_person(plan, readings)
    plan.copies = sources_with_copies(questions.test, plan.new, choices, kinds)
    plan.warnings += [
        *warning.about_repetitions(plan.copies, choices),
        *warning.about_differences(differences),
        *warning.about_new_sittings(plan.new),
        *warning.about_copies(stored_elsewhere(questions.test, plan.new)),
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
    plan.warnings += warning.about_erased(plan.erased)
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
