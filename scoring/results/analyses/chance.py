"""Whether each group does better than guessing, on the questions that have options."""

from collections.abc import Iterator, Sequence

from runs.models import Question
from scoring.results.analyses.cohorts import AFTER_HOLM, Cohort, Conclusion, verdicts, without_kinds
from scoring.results.blocks import Cell, ShownTable, fixed, interval, percentage, plain_row
from scoring.results.dataset import CountedQuestion
from scoring.results.designs import Design
from scoring.results.estimates import Datum, Statistic, adjust, holm_note, why_undefined
from tomlab.errors import InputError
from tomlab.stats.chance import against_chance


def guessing(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    estimates = [one for cohorts in tests for cohort in cohorts for one in _tested(cohort)]
    if not estimates:
        raise InputError(
            "This needs scored answers to questions with options, or to be answered yes or no."
        )
    adjust(estimates)
    method = (
        "Accuracy on the questions with options, in stories of every kind, was tested against the "
        "guessing rate. Repeated answers to one story are not independent, so a two-sided t test "
        "added the errors across stories and across respondents (Clark’s min F′)."
    )
    tested = {one.test for one in estimates}
    if any(first.scale.gate and first.test in tested for first, *_ in tests):
        method += " Where one question gates the others, only it counts."
    if any(one.figures and one.figures["t"] is None for one in estimates):
        method += (
            " Where a group did equally well on every story, each story was one trial of a "
            "binomial test."
        )
    return Conclusion(
        method,
        verdicts(map(_direction, estimates), AFTER_HOLM, among=tests),
        [_table(estimates)],
        estimates,
        why_undefined(estimates, "test"),
    )


def _rate(item: CountedQuestion) -> float:
    options = len(item.options) or 2 * (item.type == Question.Type.YES_NO)
    return 1 / options if options > 1 else 0


def _tested(cohort: Cohort) -> Iterator[Statistic]:
    dataset, scale = cohort.dataset, without_kinds(cohort.scale)
    main = dataset.scheme.main_criterion
    if scale.criterion != main.name:  # nobody guesses a marker
        return
    best = main.values[-1]
    rates = {
        pk: _rate(item)
        for pk, item in dataset.items.items()
        if _rate(item) and item.is_in(scale) and scale.gate in (None, "", item.role)
    }
    answers = [
        (
            key,
            dataset.items[reply.item].story,
            float(score.value == best),
            rates[reply.item],
        )
        for key, unit in cohort.units.items()
        for sitting in unit
        if (counted := dataset.parts(sitting, scale))  # less the stories with a failed control
        for reply in sitting.replies
        if reply.item in rates
        and dataset.items[reply.item].story in counted
        and (score := reply.scores.get(main.name))
        and score.value is not None
    ]
    if answers:
        data = [Datum("", key, story, right - rate) for key, story, right, rate in answers]
        estimate = Statistic(cohort.test, "chance", cohort.name, "", data, cohort.by)
        yield estimate.of(against_chance(answers))


def _direction(one: Statistic) -> tuple[str, str, str]:
    verdict = "could not be tested" if one.undefined else "did not differ significantly from chance"
    if one.is_significant():
        verdict = (
            f"scored significantly {'above' if one.figures['difference'] > 0 else 'below'} chance"
        )
    return one.x, verdict, one.test


def _table(estimates: list[Statistic]) -> ShownTable:
    rows = []
    for one in (one for one in estimates if not one.undefined):
        f = one.figures
        ends = "" if f["t"] is None else interval(100 * f["low"], 100 * f["high"])
        rows.append(
            [
                *plain_row(one.test, one.x, f"{f['stories']:,}"),
                Cell(percentage(100 * f["accuracy"]), f"chance {percentage(100 * f['chance'])}"),
                Cell(fixed(100 * f["difference"]), ends),
                Cell("binomial") if f["t"] is None else one.t_cell(),
                *(one.p_cell("p"), one.p_cell()),
            ]
        )
    note = (
        "Each story counts alike. Differences are in percentage points, with 95% intervals. "
        f"{holm_note(estimates)}"
    )
    columns = ["Test", "Group", "Stories", "Accuracy", "Difference", "t", "p", "Holm’s p"]
    return ShownTable("Accuracy against guessing", columns, rows, note, left=2)
