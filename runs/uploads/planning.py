"""Working out what an upload would store. The preview shows this plan, and the job follows it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from runs.definitions.models import Test
from runs.uploads.blank import REFERENCE_SHEET
from runs.uploads.cells import find_language
from runs.uploads.choices import Choices, PartChoices
from runs.uploads.comparing import Change, Stored, changed_answers
from runs.uploads.naming import sources_in_names
from runs.uploads.parts import Part, listed
from runs.uploads.questions import Questions, is_among
from runs.uploads.reading import Reading, map_columns, read_part
from runs.uploads.sittings import MISSING, Incoming, complete, label_sittings
from runs.uploads.uses import Layout
from tomlab.tables import MAX_RESPONSES_PER_UPLOAD, header_key
from tomlab.tables.grid import quoted
from tomlab.web.tags import counted

_FEWEST_ANSWERS_TO_SUSPECT = 4


@dataclass
class Plan:
    questions: Questions
    choices: Choices
    readings: list[Reading]
    new: list[Incoming] = field(default_factory=list)
    known: list[Incoming] = field(default_factory=list)  # these keep only scores that are new
    new_totals: list[Incoming] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def adds_anything(self) -> bool:
        return bool(self.new or self.new_totals or any(known.scores for known in self.known))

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
                "column holds (Columns, or --column)."
            )
    return [reading for reading in readings if reading.layout and not reading.own.leave_out]


def _read(plan: Plan, readings: list[Reading]) -> None:
    questions, choices = plan.questions, plan.choices
    if _too_many(plan, sum(len(r.part.table.rows) * _answers_per_row(r) for r in readings)):
        return
    for reading in readings:
        read_part(reading, questions, choices)
    stored = Stored(questions.test, choices)
    sittings = label_sittings(readings, choices, set(stored.ids), stored.origins)
    asked = {code: len(questions.asked_in(code)) for code in questions.languages}
    if _too_many(plan, sum(asked[s.key.language] for s in sittings if s.stories)):
        return
    unanswered = sum(complete(sitting, questions, choices) for sitting in sittings)
    for sitting in sittings:
        sitting.stored_as = stored.ids.get(sitting.key)
        (plan.known if sitting.stored_as else plan.new).append(sitting)
    _compare(plan, stored)
    _warn(plan, sittings, unanswered)


def _answers_per_row(reading: Reading) -> int:
    return len(reading.headers_used_as("answer"))


def _too_many(plan: Plan, responses: int) -> bool:
    if responses > MAX_RESPONSES_PER_UPLOAD:
        plan.problems.append(
            f"This upload would make {responses:,} responses, and tomlab takes "
            f"{MAX_RESPONSES_PER_UPLOAD:,} at a time. Split it by respondent."
        )
    return responses > MAX_RESPONSES_PER_UPLOAD


def _compare(plan: Plan, stored: Stored) -> None:
    plan.changes = changed_answers(plan.known)
    if plan.changes:
        places = listed([f"{change.key.label} ({change.question})" for change in plan.changes], 5)
        plan.warnings.append(
            f"{counted(len(plan.changes), 'answer differs,answers differ')} from what is stored, "
            f"and the stored ones are kept: {places}. To replace them, undo the earlier upload. If "
            "these are other sittings, give them another repetition, source or factor."
        )
    rescored, retotalled = [], []
    changed = {change.key for change in plan.changes}
    for sitting in plan.known:
        earlier = stored.score_digests.get(sitting.stored_as or 0, set())
        if sitting.scores_digest in earlier:
            sitting.scores = []
        elif sitting.scores and earlier and sitting.key not in changed:
            rescored.append(sitting.key.label)
        elif earlier:
            sitting.scores = []
    for sitting in plan.new + plan.known:
        points = stored.totals.get(sitting.stored_as or 0)
        if points is None and sitting.read.total is not None:
            plan.new_totals.append(sitting)
        elif sitting.read.total not in (None, points):
            retotalled.append(sitting.key.label)
    if rescored:
        plan.warnings.append(
            f"The scores of {listed(rescored)} differ from those imported earlier for "
            f"{quoted(plan.choices.scores_by)}. The earlier ones are kept; only gaps are filled."
        )
    if retotalled:
        plan.warnings.append(
            f"The totals of {listed(retotalled)} differ from the stored ones, which are kept."
        )


def _warn(plan: Plan, sittings: list[Incoming], unanswered: int) -> None:
    choices, warnings = plan.choices, plan.warnings
    if missing := sum(
        status == MISSING for new in plan.new for _, status in new.responses.values()
    ):
        warnings.append(
            f"{counted(missing, 'response is,responses are')} missing, which leaves totals "
            f"incomplete.{_ways_out(plan)}"
        )
    if unanswered:
        warnings.append(f"Left out {counted(unanswered, 'score')} given to an empty answer.")
    is_scored = any(s.read.total is not None or _has_scores(s) for s in sittings)
    if choices.scores_by and sittings and not is_scored:
        warnings.append(f"There are no scores in the files for {quoted(choices.scores_by)}.")
    if keyed := [new.key.label for new in plan.new if new.origin and _repeats_key(new)]:
        warnings.append(
            f"Every answer of sitting {listed(keyed)} equals the key. Check that this is not the "
            "test's own file."
        )
    sheets = [r for r in plan.readings if r.source not in ("", choices.source, r.own.source)]
    if choices.source and sheets:
        warnings.append(
            f"The workbook has a sheet per source, so the sheets' names are used in place of "
            f"{quoted(choices.source)}: {listed([reading.source for reading in sheets])}."
        )


def _ways_out(plan: Plan) -> str:
    """The options that would apply to these gaps."""
    gaps = {
        "empty" if item in new.read.answers else "absent" * (item.story not in new.stories)
        for new in plan.new
        for item, (_, status) in new.responses.items()
        if status == MISSING and new.read.finished is not False
    }
    ways = {
        "empty": " If empty cells were left blank by those who were asked, say so "
        "(--empty-means-blank).",
        "absent": " If the stories that are not in the file were not asked, say so "
        "(--absent-not-asked).",
    }
    return "".join(way for gap, way in ways.items() if gap in gaps)


def _has_scores(sitting: Incoming) -> bool:
    return any(answer.scores for answer in sitting.read.answers.values())


def _repeats_key(sitting: Incoming) -> bool:
    answers = sitting.read.answers
    return len(answers) >= _FEWEST_ANSWERS_TO_SUSPECT and all(
        answer.text and is_among(answer.text, item.keys.values())
        for item, answer in answers.items()
    )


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


def is_from_people(plan: Plan, source: str) -> bool:
    readings = [reading for reading in plan.readings if reading.source == source]
    return any(reading.part.tool and reading.layout != Layout.TOTALS for reading in readings)
